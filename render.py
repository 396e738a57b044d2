from shrinkage.cli import main

raise SystemExit(main())
