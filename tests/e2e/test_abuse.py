"""A little of each kind of misbehaviour, beside a match that must not notice."""

import pytest
from abuses import ABUSES
from bystanders import play_beside, set_scene


@pytest.mark.parametrize("kind", ABUSES)
def test_a_match_keeps_its_ticks_and_its_verdicts(tmp_path, kind):
    with set_scene(ABUSES[kind], tmp_path, crowd=32, seconds=0.2) as scene:
        play_beside(ABUSES[kind], scene, players=6)
