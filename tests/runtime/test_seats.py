"""Capacities, seats, and several tokens at once."""

import random

import pytest

from cunning import FAILED, SUCCEEDED, Archetype, Brain, Claim, DefinitionError, Director, Expr, Wait, action
from fixtures.cast import Npc, asset, hooks, run, through_json


@action
def sit(ctx, on: object = "table"):
    while True:
        ctx.agent.seat = ctx.seat(on)
        yield


def claimant(options, child="work"):
    return asset(f"{{inputs: {{given: object}}, root: {{claim: {{{options}, do: {child}}}}}}}", sit)


def guest(capacity, more=""):
    return claimant(f"token: table, capacity: {capacity}, {more or 'wait: true'}", "sit")


def join(director, name, archetype, given=None):
    brain = director.spawn(archetype, Npc(name, given=given, seat=None), name)
    run(director)
    return brain


def holders(director, token):
    return "".join(brain.name for brain in director.holders(token))


def seats(director):
    return {brain.name: brain.agent.seat for brain in director.holders("table")}


def test_a_holder_keeps_its_seat_and_a_newcomer_gets_the_lowest_free_one():
    inn = Director()
    a, b, *_ = (join(inn, name, guest("=given"), given=3) for name in "abcde")
    assert seats(inn) == {"a": 0, "b": 1, "c": 2}
    inn.remove(b)
    inn.remove(a)
    run(inn)
    assert seats(inn) == {"c": 2, "d": 0, "e": 1}


def test_the_first_holders_capacity_rules_until_the_token_is_idle():
    inn = Director()
    a, b, c = (join(inn, name, guest(capacity)) for name, capacity in zip("abc", (2, 1, 5), strict=True))
    assert holders(inn, "table") == "ab"
    inn.remove(a)
    join(inn, "d", guest(5))
    assert holders(inn, "table") == "bc"
    inn.remove(b)
    inn.remove(c)
    for name in "efg":
        join(inn, name, guest(1))
    assert holders(inn, "table") == "defg"


@pytest.mark.parametrize(("tokens", "seated"), [({}, 3), ({"table": 2}, 2), ({"table": 4}, 4)])
def test_is_free_follows_the_capacity_that_rules(tokens, seated):
    inn = Director(tokens=tokens)
    watcher = inn.spawn(asset("{blackboard: {free: null}, root: {set: {free: =is_free('table')}}}"))
    answers = []
    for name in "abcde":
        join(inn, name, guest(3))
        run(inn)
        answers.append(watcher.blackboard["free"])
    assert answers == [count < seated for count in range(1, 6)]
    assert len(inn.holders("table")) == seated


@pytest.mark.parametrize(
    ("given", "seated"), [(0, 0), (-1, 0), (float("nan"), 0), (2.5, 2), (float("inf"), 4)]
)
def test_an_odd_capacity_is_never_passed(given, seated):
    inn = Director()
    for name in "abcd":
        join(inn, name, guest("=given"), given)
    assert len(inn.holders("table")) == seated


def test_one_who_waits_with_no_capacity_holds_nobody_up():
    inn = Director()
    join(inn, "a", guest(0))
    join(inn, "b", guest(1))
    assert holders(inn, "table") == "b"


def test_a_thief_gets_its_victims_seat():
    inn = Director()
    for name in "ab":
        join(inn, name, guest(2))
    join(inn, "c", guest(2, "priority: 1"))
    assert seats(inn) == {"a": 0, "c": 1}


def test_seat_is_none_for_one_who_holds_nothing_and_is_shared_with_a_claim_inside():
    inner = "{claim: {token: table, do: {note: =seat('table')}}}"
    inn = Director()
    join(inn, "a", guest(2))
    b = join(inn, "b", claimant("token: table", f"[{inner}, {{note: =seat('bed')}}]"))
    assert b.agent.news() == ["b: 1", "b: None"]


def test_a_brains_own_token_has_seats_too():
    hand = "{claim: {token: hand, per_agent: true, capacity: 2, do: {work: {job: =text(seat('hand'))}}}}"
    brain = Brain(asset(f"root: {{parallel: {{count: 2, do: [{hand}, {hand}, {hand}]}}}}"), Npc())
    run(brain)
    assert brain.agent.news() == ["start 0", "start 1"]


def test_editing_the_capacity_takes_effect_at_a_table_that_is_never_idle():
    inn, first = Director(), guest(3)
    for name in "abcd":
        join(inn, name, first)
    for capacity in (2, 4):
        inn.reload(guest(capacity))
        run(inn, 2)
        assert sorted(seats(inn).values()) == list(range(capacity))


def test_several_tokens_are_taken_all_at_once_or_not_at_all():
    forge = Director()
    a = join(forge, "a", claimant("token: hammer"))
    assert join(forge, "b", claimant("tokens: [anvil, hammer]")).agent.news() == []
    assert holders(forge, "anvil") == ""
    forge.remove(a)
    run(forge)
    assert holders(forge, "anvil") == holders(forge, "hammer") == "b"


def test_priority_robs_only_if_that_gives_every_token():
    forge = Director()
    a = join(forge, "a", claimant("tokens: [anvil, tongs], wait: true"))
    b = join(forge, "b", claimant("token: hammer, priority: 5"))
    join(forge, "c", claimant("tokens: [anvil, hammer], priority: 1"))
    assert a.agent.news() == ["a: start work"]
    forge.remove(b)
    run(forge)
    assert a.agent.news() == ["a: stop work PREEMPTED"]
    assert [holders(forge, token) for token in ("anvil", "hammer", "tongs")] == ["c", "c", ""]


def test_one_who_waits_for_several_leaves_the_free_one_to_others():
    forge = Director()
    join(forge, "a", claimant("token: hammer"))
    join(forge, "b", claimant("tokens: [anvil, hammer], wait: true"))
    join(forge, "c", claimant("token: anvil"))
    assert holders(forge, "anvil") == "c"


def test_one_who_waits_for_several_is_not_starved_by_those_who_take_one_each():
    forge = Director()
    for name, token in zip("abcd", ("anvil", "hammer") * 2, strict=True):
        join(forge, name, claimant(f"token: {token}, wait: true", "{work: {ticks: 6}}"))
    join(forge, "e", claimant("tokens: [anvil, hammer], wait: true"))
    run(forge, 30)
    assert holders(forge, "anvil") == holders(forge, "hammer") == "e"


def test_keeping_a_place_in_line_does_not_deadlock_one_who_nests_claims():
    forge = Director()
    a = join(forge, "a", claimant("token: hammer"))
    join(forge, "b", claimant("tokens: [anvil, hammer], wait: true"))
    inner = "{claim: {token: hammer, wait: true, do: {wait: 1}}}"
    join(forge, "c", claimant("token: anvil, wait: true", f"[{{wait: 3}}, {inner}]"))
    forge.remove(a)
    run(forge, 10)
    assert holders(forge, "anvil") == holders(forge, "hammer") == "b"


@pytest.mark.parametrize("given", [[], None, ["anvil", "anvil"], ("anvil", [1, 2])])
def test_a_list_may_be_empty_or_repeat_itself(given):
    assert Brain(claimant("tokens: =given", "{wait: 0}"), Npc(given=given)).tick(1) is SUCCEEDED


def test_text_is_no_list_of_tokens():
    errors = []
    brain = Brain(claimant("tokens: =given"), Npc(given="anvil"), on_error=lambda _, e: errors.append(str(e)))
    assert brain.tick(1) is FAILED
    assert errors == ['"tokens" must be a list, not str; for one token, write "token"']


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ("wait: true", 'a claim needs "token", or a list of "tokens"'),
        ("token: a, tokens: [b]", "not both"),
        ("tokens: anvil", '"tokens" must be a list'),
        ("token: a, capacity: -1", '"capacity" must be at least 0'),
        ("token: a, capacity: 1.5", '"capacity" must be a whole number'),
    ],
)
def test_a_faulty_claim_is_refused_at_load(options, fault):
    with pytest.raises(DefinitionError, match=fault):
        claimant(options)


def test_a_listed_token_that_lacks_its_equals_sign_gets_a_warning(caplog):
    Brain(claimant("tokens: [given, anvil]"), Npc(given=1)).tick(1)
    assert "write =given" in caplog.text


def test_the_words_are_the_same_in_python():
    forge = Director()
    smith = Archetype("Smith", Claim(Wait(9), tokens=["anvil", Expr("1 + 1")], capacity=lambda ctx: 2))
    for name in "abc":
        join(forge, name, smith)
    assert holders(forge, "anvil") == holders(forge, 2) == "ab"


CAPACITIES = {"table": 3, "bench": 2, "anvil": 1, "hammer": 1, "tongs": 1}
VILLAGER = """
name: Villager
inputs: {furniture: str, places: int, tools: list, rank: int, mood: int}
root:
  machine:
    any: [{to: Sit, when: mood == 0}, {to: Forge, when: mood == 1}]
    states:
      Sit:
        do:
          repeat:
            claim:
              token: =furniture
              capacity: =places
              priority: =rank
              wait: true
              do: {race: [{sit: =furniture}, {wait: SECONDS}]}
      Forge:
        do:
          repeat:
            claim: {tokens: =tools, wait: true, priority: PRIORITY, do: [{wait: SECONDS}, {note: forged}]}
"""


@pytest.mark.parametrize("seed", range(25))
def test_a_village_that_is_saved_reloaded_and_thinned_out_at_random(seed):
    chance, people = random.Random(seed), []

    def edition():
        text = VILLAGER.replace("SECONDS", str(chance.randint(1, 4)))
        return asset(text.replace("PRIORITY", str(chance.randint(0, 1))), sit)

    def spawn():
        furniture = chance.choice(("table", "bench"))
        tools = chance.sample(("anvil", "hammer", "tongs"), chance.randint(1, 3))
        drawn = {"tools": tools, "rank": chance.choice((0, 0, 1)), "mood": chance.randrange(2), "seat": None}
        people.append(Npc(f"n{len(people)}", furniture=furniture, places=CAPACITIES[furniture], **drawn))
        village.spawn(archetype, people[-1], people[-1].name, every=chance.choice((1, 1, 2)))

    archetype, village = edition(), Director(seed)
    for _ in range(10):
        spawn()
    for _ in range(60):
        event = chance.choice(("remove", "save", "reload", "mood", "mood", None, None))
        if event == "remove":
            village.remove(chance.choice(village.brains))
            spawn()
        elif event == "save":
            encode, decode = hooks(*people)
            saved = through_json(village.save(encode=encode, exact=False))
            before = all_seats(village)
            village = Director.restore(archetype, saved, decode=decode)
            assert all_seats(village) == before
        elif event == "reload":
            village.reload(archetype := edition())
        elif event == "mood":
            chance.choice(village.brains).agent.mood = chance.randrange(2)
        run(village)
        for token, taken in all_seats(village).items():
            assert len(set(taken.values())) == len(village.holders(token)) <= CAPACITIES[token]
            assert set(taken.values()) <= set(range(CAPACITIES[token]))
        for brain in village.brains:
            held = {tool for tool in brain.agent.tools if brain in village.holders(tool)}
            assert held in (set(), set(brain.agent.tools))

    # No smith is deadlocked or starved: left alone, each gets its turn.
    for brain in village.brains:
        brain.agent.mood = 1
        brain.agent.news()
    run(village, 150)
    assert all(brain.agent.news() for brain in village.brains)


def all_seats(director):
    def seat(brain, token):
        return brain._context_of(brain._state.root).seat(token)

    return {token: {b.name: seat(b, token) for b in director.holders(token)} for token in CAPACITIES}
