import pytest

from wsd_tui.render.plots import Series, plot


@pytest.mark.parametrize("height", [6, 7, 20])
def test_a_plot_fills_its_room_and_names_both_ends_of_its_scale(height):
    lines = plot([Series("accuracy", [0, 9], [0.05, 0.95])], 30, height).plain.splitlines()
    assert (len(lines), max(map(len, lines))) == (height, 30)
    assert (lines[1][:4], lines[-4][:4]) == ("100%", "  0%")
