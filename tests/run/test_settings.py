import pytest

from cutline import CutlineError
from cutline.settings.project import load_project


def load_settings_text(directory, text, **flags):
    (directory / "cutline.yml").write_text(text)
    return load_project(directory, flags)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tagret: status", 'unknown setting "tagret". Did you mean "target"?'),
        ("models: [scorcard]", 'Did you mean "scorecard"?'),
        ("models: [{name: a, kind: logistic, selct: none}]", 'Did you mean "select"?'),
        ("models: [{name: a, kind: probit}]", "kind must be logistic"),
        ("models: [four, four]", 'two models are named "four"'),
        ("policy: max_proft", 'Did you mean "max_profit"?'),
        ("policies: {mine: {cutoff: 0.1, accept_rate: 0.5}}", "at most one"),
        ("policies: {mine: {accept_rate: 80}}", "less than or equal to 1, not 80"),
        ("validation: 30", "validation: Input should be less than 1"),
        ("validation: 0.2\nsplit_column: part", "keep one"),
        ("test_from: 2024-01-01", "needs `date`"),
        ("gain: 1\nloss: 2\ngain: 3", 'line 3: "gain" is set twice'),
        ("target: [", "cutline.yml, line"),
        ("- target", "name: value"),
    ],
)
def test_invalid_setting_is_named_in_error(tmp_path, text, message):
    with pytest.raises(CutlineError) as error:
        load_settings_text(tmp_path, text)
    assert message in str(error.value)


def test_yaml_scalars_keep_their_spelling(tmp_path):
    assert load_settings_text(tmp_path, "bad: [yes, No, 010, 1, 2.5]").settings.bad == ["yes", "No", "010", "1", "2.5"]


def test_flags_override_the_file_even_with_another_kind_of_split(tmp_path):
    settings = load_settings_text(tmp_path, "seed: 4\ngain: 1\nvalidation: 0.2", gain="2", split_column="part").settings
    assert (settings.seed, settings.gain, settings.split_column) == (4, "2", "part")


def test_project_recipe_overrides_built_in_recipe(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "four.yml").write_text("kind: logistic\nselect: {predictors: 5}")
    assert load_settings_text(tmp_path, "models: four").recipes[0].select.predictors == 5
