import pytest

for module in "parsing", "reference", "view_checks", "illustration_checks", "simulation_checks":
    pytest.register_assert_rewrite(f"tests.scenes.sentences.{module}")
