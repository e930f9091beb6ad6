"""Invitations in the debugger and the editor, in a real browser."""

from playwright.sync_api import expect
from ruamel.yaml import YAML

from support.chatters import record_chat, two_chatters

ASSET = """\
cunning: 1
name: Villager
inputs: {friend: object}
blackboard: {partner: null}
root:
  utility:
    behaviors:
      Answer:
        for_each: invitations("Chat")
        do: {accept: {name: Chat, sender: =target, into: partner, do: listen}}
      Ask: {weight: 0.5, do: talk}
"""


def follow_the_link_there_and_back(page):
    brain = page.get_by_role("region", name="Brain", exact=True)
    for one, other in (("Ann", "Bob"), ("Bob", "Ann")):
        expect(brain.get_by_role("heading", name=one, exact=True)).to_be_visible()
        expect(brain).to_contain_text(f"Chat: with {other}")
        brain.get_by_role("button", name=other, exact=True).click()


def test_a_recording_links_to_the_partner_at_the_same_tick(tmp_path, recorded_page):
    page = recorded_page(record_chat(tmp_path / "chat.db"))
    expect(page.get_by_role("region", name="Brain", exact=True)).to_contain_text("Chat: asking Bob")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    follow_the_link_there_and_back(page)
    page.get_by_role("tab", name="Events").click()
    expect(page.get_by_role("list", name="Events")).to_contain_text("Chat with Bob")


def test_a_live_game_links_to_a_partner_who_is_not_watched_yet(live_page):
    director = two_chatters()
    page, _ = live_page(director, lambda: director.tick(1 / 60))
    follow_the_link_there_and_back(page)


def test_an_action_is_wrapped_in_an_invitation(open_editor):
    editor = open_editor(ASSET)
    editor.select("root", "utility", "behaviors", "Ask", "do")
    editor.press("w")
    editor.answer("invite")
    editor.type("Chat")
    editor.inspector.get_by_label("To").first.focus()
    editor.type("=friend")
    saved = YAML().load(editor.save())["root"]["utility"]["behaviors"]["Ask"]["do"]
    assert saved == {"invite": {"name": "Chat", "to": "=friend", "do": "talk"}}

    editor.show("Sandbox")
    tools = editor.page.get_by_role("region", name="Tools")
    tools.get_by_role("button", name="Chat", exact=True).click()
    tools.get_by_role("button", name="+1 s").click()
    expect(tools).to_contain_text("meet")
