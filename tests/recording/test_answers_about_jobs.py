""" "Why" and "why not" know of several tokens, resumed sequences and kept targets."""

from cunning import Director, Recorder, loads
from cunning.recording import why, why_not

HAULER = """
inputs: {loose: list, alarm: bool}
root:
  utility:
    behaviors:
      Hide: {when: alarm, weight: 2, do: {wait: 9}}
      Haul:
        for_each: loose
        keep_target: KEEP
        do:
          sequence:
            name: job
            resume: true
            do: [hop, {wait: {name: carry, seconds: 9}}]
"""
SCRIPT = ({"loose": ["log"], "alarm": False}, {"loose": []}, {"alarm": True}, {"alarm": False}, {})


def test_why_tells_of_the_kept_target_and_of_where_the_job_resumed(story):
    assert story(HAULER.replace("KEEP", "true"), *SCRIPT).why().lines[:4] == [
        'Haul: chosen for "log" at tick 4 with 1, as the only one eligible',
        '  "log" has left `loose`, and is kept',
        "  still the best on this tick, with 1",
        "Haul#job: resumed at carry at tick 4, where it had been cut off",
    ]


def test_why_not_tells_that_a_step_was_done_before_the_interruption(story):
    npc = story(HAULER.replace("KEEP", "true"), *SCRIPT)
    fact = "hop: it was done before an interruption, and job resumed at carry"
    assert npc.why_not("hop", 4).lines[0] == f"{fact} on this tick"
    assert npc.why_not("hop", 5).lines[0] == f"{fact} at tick 4"


def test_why_not_tells_that_a_target_was_dropped_and_what_would_keep_it(story):
    lines = story(HAULER.replace("KEEP", "false"), *SCRIPT).why_not("Haul", 2).lines
    assert lines[-1] == '  its target "log" left `loose`; `keep_target: true` would keep it'


def forge(*options):
    director, recorder = Director(), Recorder(keep=99)
    recorder.attach(director)
    for name, each in zip(("ann", "bob"), options, strict=True):
        director.spawn(
            loads(f"root: {{claim: {{{each}, do: {{wait: {{name: job, seconds: 9}}}}}}}}"), name=name
        )
        director.tick(1)
    director.tick(1)
    return recorder._recording()


def test_a_claim_of_several_holds_them_all_and_waits_for_the_one_that_is_taken():
    recording = forge("tokens: [tongs, hammer]", "tokens: [anvil, hammer], wait: true")
    assert why(recording, "ann", 3).lines == ["Waiting 3 s of 9 s, holding `tongs` and `hammer`"]
    assert why(recording, "bob", 3).lines == ["Waiting 2 s for the token `hammer` (held by ann)"]


def test_a_refusal_names_the_token_that_was_taken():
    recording = forge("token: hammer", "tokens: [anvil, hammer]")
    assert why_not(recording, "bob", 3, "job").lines[0] == "job: the token `hammer` was held by ann"


def test_a_resumed_step_without_a_name_goes_by_its_number(story):
    asset = HAULER.replace("KEEP", "true").replace("{wait: {name: carry, seconds: 9}}", "[hop, rest]")
    line = "Haul#job: resumed at step 2 of 2 (the sequence with hop) at tick 4, where it had been cut off"
    assert line in story(asset, *SCRIPT).why().lines
