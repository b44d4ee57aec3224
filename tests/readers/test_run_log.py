import pytest

from tests.support.profiles import LONG_HEADER, launch_rows, read


@pytest.mark.parametrize("prose", ["If you see `==ERROR== x`, ask.", "It said ==ERROR== once."])
def test_an_error_quoted_in_prose_is_not_the_run_s(prose):
    text = f"```\n==PROF== Disconnected\nL2 Hit Rate: 50%\n```\n{prose}\n"
    assert read(text).launches[0].settings.logged_error is None


def test_passes_and_modes_come_from_each_run_s_own_log():
    first = (
        "==WARNING== Note: Running with unmodified GPU clocks. Results may vary.\n"
        '==PROF== Profiling "k" - 0 (1/2): 0%....50%hello\n....100% - 9 passes\n'
        '==PROF== Profiling "very_long..." - 1 (2/2): 0%....50%....100% - 1 pass\n'
    )
    second = "==PROF== Connected to process 2\n"
    text = (
        first
        + LONG_HEADER
        + launch_rows(0, 5000)
        + launch_rows(1, 5000, "very_long_name")
        + second
        + LONG_HEADER
        + launch_rows(0, 5000)
    )
    seen = [(launch.passes, launch.settings.clock_control) for launch in read(text).launches]
    assert seen == [(9, "none"), (1, "none"), (None, None)]
