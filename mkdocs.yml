site_name: Shrinkage
site_description: Animations and figures for chapters on the lasso, ridge and the elastic net
theme:
  name: material
  font: false # Material loads fonts from an external host
  logo: images/logo.svg
  favicon: images/logo.svg
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs, navigation.tabs.sticky]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Switch to dark mode }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/white-balance-sunny, name: Switch to light mode }
plugins: [search, shrinkage]
hooks:
  - docs/hooks/api_reference.py
  - docs/hooks/changelog.py
  - docs/hooks/gallery.py
  - docs/hooks/search_order.py
  - docs/hooks/typesetting.py
exclude_docs: /hooks/
markdown_extensions:
  - attr_list
  - md_in_html
  - tables
  - toc: { permalink: true, toc_depth: 2 }
  - pymdownx.arithmatex: { generic: true }
  - pymdownx.highlight: { pygments_lang_class: true, line_spans: __span }
  - pymdownx.superfences
validation: { anchors: warn, omitted_files: warn }
extra_css: [manual.css]
nav:
  - Start: index.md
  - Gallery:
      - All scenes: gallery.md # hooks/gallery.py adds a page for each
  - A chapter: chapter.md
  - Teaching: teaching.md
  - Guides:
      - Customise:
          - Your data: own-data.md
          - Classification, weights and folds: classification.md
          - Styles and languages: style.md
          - Your code and fits: own-fits.md
          - Python: python.md
          - Your own scenes: own-scenes.md
          - Films: films.md
      - Publish:
          - Print: print.md
          - Slides: slides.md
          - Notebooks and Colab: notebooks.md
          - Web books: docs-builds.md
          - The player: player.md
          - Numbers in LaTeX: latex.md
      - Maintain:
          - Markers and sync: markers.md
          - Visual tests: visual-tests.md
          - Files, caching and privacy: safety.md
  - Reference:
      - Input and output:
          - Commands and options: reference.md
          - Table parsing: table-parsing.md
          - External fits: external-fits.md
          - Markers: marker-reference.md
          - Output formats: output-formats.md
          - Web output: web-reference.md
          - The JSON files: json.md
          - Baselines: baselines.md
          - Limits: limits.md
      - Drawing:
          - Scenes: scene-reference.md
          - Films: film-reference.md
      - Models:
          - Mathematics: mathematics.md
          - Selection methods: selection-methods.md
      - Project:
          - Performance: performance.md
          - Architecture: architecture.md
          - Licences: licences.md
          - Changelog: changelog.md
  - API:
      - Modules: api/index.md # hooks/api_reference.py adds a page for each
