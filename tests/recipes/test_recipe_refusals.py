"""Misuse of the recipe gets one line, before any work is done."""

import pytest


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["--metod", "vtln"], "--metod is not an option"),
        (["--method", "magic"], "choose from refined, ivector, vtln"),
        (["--nj", "0"], "--nj is '0'"),
        (["--out"], "--out has no value"),
        (["--stage", "4", "--stop-stage", "3"], "past --stop-stage"),
        (["--target", "nowhere"], "nowhere: no such folder"),
        (["--conf", "nowhere"], "nowhere: cannot be read"),
        (["--exp", "a,b"], "cannot hold a comma"),
        (["--exp", "spy/ivc/exp"], "cannot be written"),
        (["--input", ".", "--exp", "exp"], "inside --input"),
        (["--cmd", "nowhere.pl"], "no such runner"),
        (["--cmd", "spy/ivc"], "cannot carry this path"),
        (["--stage", "3"], "give --stage 1"),
    ],
)
def test_bad_options(recipe, args, complaint):
    assert complaint in recipe.refused(*args)
    assert recipe.said.count("\n") == 1
    assert recipe.commands == []


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ("num-gaus=4", "'num-gaus' is not a setting"),
        ("num-gauss=$(touch ran)", "num-gauss is '$(touch ran)'"),
        ("speaker-dim=x[$(touch ran)]", "give a whole number"),
        ("touch ran", "not an option"),
        ("speaker-dim=5", "lower it to ivector-dim, 4"),
        ("mfcc-config=nowhere", "nowhere is missing"),
    ],
)
def test_a_conf_is_data(recipe, setting, complaint):
    (recipe.folder / "bad.conf").write_text(setting)
    line = recipe.refused("--conf", "bad.conf")
    assert "bad.conf:" in line
    assert complaint in line
    assert not (recipe.folder / "ran").exists()


def test_audio_that_the_recipe_did_not_write_is_left_alone(recipe, speech):
    assert "holds other audio" in recipe.refused("--out", speech["background"].parent)


def test_a_late_stage_needs_a_model(recipe):
    assert "no model is there" in recipe.refused("--stage", "6")


def test_a_commands_complaint_is_the_last_line(recipe):
    assert "spy: holds no audio" in recipe.refused("--background", "spy")
