"""Recorded NPCs that invite each other, for the tests of the tools."""

from types import SimpleNamespace

from cunning import RUNNING, Director, Recorder, loads

CHATTER = """\
cunning: 1
name: Chatter
inputs: {friend: object, bored: bool}
blackboard: {partner: null}
root:
  reactive_selector:
    - accept: {name: Chat, into: partner, do: listen}
    - [{condition: bored}, {invite: {name: Chat, to: =friend, do: talk}}]
    - stand
"""


def chatter(text=CHATTER):
    return loads(text, actions=dict.fromkeys(("listen", "talk", "stand"), lambda ctx: RUNNING))


def two_chatters(asker=None, listener=None):
    """Ann invites Bob."""
    director, bob = Director(seed=0), SimpleNamespace(friend=None, bored=False, position=(1.0, 0.0))
    ann = SimpleNamespace(friend=bob, bored=True, position=(0.0, 0.0))
    director.spawn(asker or chatter(), ann, "Ann")
    director.spawn(listener or chatter(), bob, "Bob")
    return director


def record_chat(path, asker=None, listener=None, ticks=30, leaves_in=20):
    director = two_chatters(asker, listener)
    with Recorder(path) as recorder:
        recorder.attach(director)
        for tick in range(1, ticks + 1):
            director.tick(0.1)
            if tick == leaves_in:
                director.brains[0].stop()
    return path
