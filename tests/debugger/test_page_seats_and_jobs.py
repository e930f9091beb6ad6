"""The page tells of seats and of jobs that resume."""

from playwright.sync_api import expect

from cunning import Brain, Recorder, loads

DRINKER = """
root:
  timeout:
    seconds: 2
    do:
      claim:
        token: table
        capacity: 3
        do: {sequence: {resume: true, do: [{wait: 0}, {wait: {name: drink, seconds: 9}}]}}
"""


def test_the_events_show_the_seat_and_the_step_that_a_job_resumed_at(tmp_path, recorded_page):
    brain = Brain(loads(DRINKER), {})
    with Recorder(tmp_path / "run.db").attach(brain):
        for _ in range(3):
            brain.tick(1)
    page = recorded_page(tmp_path / "run.db")
    page.get_by_role("tab", name="Events").click()
    page.keyboard.press("End")
    events = page.get_by_role("list", name="Events").get_by_role("listitem")
    expect(events.filter(has_text="took")).to_contain_text("seat 0")
    expect(events.filter(has_text="where it had been cut off")).to_contain_text("drink")
