"""The page, in real Chromium, with a small Bolt app as the bot."""

import io
import re
import zipfile
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from bot import transcripts
from bot.local import Workspace, serve
from tests.support.bolt_app import (
    CARDS,
    SURE,
    BoltApp,
    actions,
    button,
    field,
    modal,
    option,
    overflow,
    plain,
    section,
)

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def workspace():
    return Workspace.seeded()


@pytest.fixture
def product(workspace):
    return workspace.channel("product")


@pytest.fixture
def tab(browser):
    """Fails the test if the page throws, or breaks its own content security policy."""
    tab, faults = browser.new_page(viewport={"width": 1360, "height": 800}, locale="en-US"), []
    tab.set_default_timeout(10_000)
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    yield tab
    tab.close()
    assert faults == []


@pytest.fixture
def page(tab, server, bolt_app):
    tab.goto(server.url)
    expect(tab.locator("#title")).to_have_text("# product")
    return tab


@pytest.fixture
def thread(page):
    press(page, "Drop the sample meeting")
    expect(page.locator("#thread")).to_contain_text("REQ-2 is a card")
    return page.locator("#thread")


def press(within, name, nth=0):
    within.get_by_role("button", name=name, exact=True).nth(nth).click()


def choose(within, name):
    within.get_by_role("menuitem", name=name, exact=True).click()


def write(page, text, label="Message #product"):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def test_the_sample_opens_its_thread_and_a_double_click_acts_once(workspace, page, thread, bolt_app, product):
    thread.get_by_role("button", name="Approve").nth(1).dblclick()
    expect(thread).to_contain_text("REQ-2 approved by @Ada Example")
    assert len(bolt_app.received("block_actions")) == 1
    sample = workspace.team.storage.read("contents", workspace.messages(product)[0].file)
    speakers = {line.speaker for line in transcripts.read(sample).lines}
    assert speakers == {person.name for person in workspace.team.people()}


def test_a_confirmation_holds_the_click_back_until_yes(page, thread, bolt_app):
    for answer in ("No", "Yes"):
        press(thread, "Drop")
        press(page.get_by_role("alertdialog"), answer)
    expect(page.locator(".ephemeral")).to_contain_text("Heard drop")
    assert len(bolt_app.received("block_actions")) == 1


def test_a_date_that_is_typed_is_sent_once_it_is_whole(page, thread, bolt_app):
    thread.get_by_label("Date").focus()
    page.keyboard.type("04152027\n")
    expect(page.locator(".ephemeral")).to_contain_text("Heard date")
    assert [body["actions"][0]["selected_date"] for body in bolt_app.received("block_actions")] == [
        "2027-04-15"
    ]


def test_a_modal_shows_errors_and_keeps_what_was_typed_through_an_update(workspace, page, bolt_app):
    press(page, "Try one agent")
    modal = page.get_by_role("dialog")
    expect(modal.get_by_label("Statement")).to_be_focused()
    write(page, "bad", "Statement")
    expect(modal).to_contain_text("Not that.")
    modal.get_by_label("Statement").fill("Better")
    modal.get_by_label("Priority").select_option(label="High")
    modal.get_by_label("Owner").select_option(label="Bo Sample")
    modal.get_by_label("Always").check()
    press(modal, "More")
    expect(modal).to_contain_text("There is more")
    press(modal, "Save")
    expect(modal).to_be_hidden()
    values = {
        k: v["value"] for k, v in bolt_app.received("view_submission")[-1]["view"]["state"]["values"].items()
    }
    assert (values["statement"]["value"], values["priority"]["selected_option"]["value"]) == (
        "Better",
        "high",
    )
    assert values["owner"]["selected_user"] == workspace.user("Bo Sample").id
    assert len(values["remember"]["selected_options"]) == 1


def test_a_dropped_file_goes_up_whole_with_its_comment_and_can_be_deleted(workspace, page, product):
    carried = page.evaluate_handle(
        """() => {
            const carried = new DataTransfer();
            carried.items.add(new File([new Uint8Array([255, 0, 13])], "Café <b>.vtt"));
            return carried;
        }"""
    )
    page.dispatch_event("#channel", "drop", {"dataTransfer": carried})
    page.keyboard.type("From Monday\n")
    thread = page.locator("#thread")
    expect(thread).to_contain_text("Café <b>.vtt")
    [upload] = workspace.messages(product)
    assert (upload.text, workspace.team.storage.read("contents", upload.file)) == ("From Monday", b"\xff\0\r")

    press(thread, "Message actions")
    choose(thread, "Read as a transcript")
    expect(page.locator(".ephemeral")).to_contain_text("Shortcut taken")
    press(thread, "Message actions")
    choose(thread, "Delete file")
    press(page.get_by_role("alertdialog"), "Delete")
    expect(thread).to_contain_text("This file was deleted.")


def test_a_file_can_be_attached_after_inviting_the_bot(page):
    page.get_by_role("link", name="general").click()
    press(page, "Invite Countersign")
    expect(page.locator("#sample")).to_be_visible()
    with page.expect_file_chooser() as chooser:
        press(page, "Attach a file")
    chooser.value.set_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"a"})
    press(page, "Send")
    expect(page.locator("#thread")).to_contain_text("REQ-1 is a card")


def test_each_person_sees_only_their_own_ephemerals_and_channels(page):
    write(page, "/countersign status")
    expect(page.locator(".ephemeral")).to_contain_text("You said status")
    expect(page.locator("#places")).to_contain_text("leads")
    page.get_by_label("You are").select_option(label="Gus Placeholder (guest)")
    expect(page.locator("#places a")).to_have_text(["product", "Countersign"])
    expect(page.locator(".ephemeral")).to_have_count(0)


def test_a_command_in_a_thread_is_refused_and_kept(page, thread, bolt_app):
    write(page, "/countersign status", "Reply")
    expect(page.locator("#toast")).to_contain_text("don't work in threads")
    expect(page.get_by_label("Reply", exact=True)).to_have_value("/countersign status")
    assert bolt_app.received("command") == []


def test_markup_is_live_only_where_slack_makes_it_so_and_html_never(page, client, product):
    html = "<img src=x onerror=alert(1)> <!channel>"
    blocks = [
        section("<!here> <https://a.example/|docs> <javascript:alert(1)|trap> &lt;!everyone&gt; <b>x</b>"),
        {"type": "section", "text": plain(html)},
    ]
    client.chat_postMessage(channel=product.id, text="-", blocks=blocks)
    drawn = page.locator("#channel .blocks")
    expect(drawn.locator(".section")).to_have_text(["@here docs trap <!everyone> <b>x</b>", html])
    expect(drawn.locator(".broadcast")).to_have_text(["@here"])
    expect(drawn.locator("a[href]")).to_have_text(["docs"])
    expect(drawn.locator("img, b")).to_have_count(0)


def test_updates_leave_the_readers_place_and_draft_alone(page, client, product):
    posts = [client.chat_postMessage(channel=product.id, text=f"Line {n}.")["ts"] for n in range(40)]
    expect(page.get_by_text("Line 39.")).to_be_in_viewport()
    page.set_viewport_size({"width": 900, "height": 500})
    expect(page.get_by_text("Line 39.")).to_be_in_viewport()
    page.get_by_label("Message #product").fill("half a thou")
    line = page.get_by_text("Line 15.")
    line.evaluate("line => line.scrollIntoView() ?? new Promise(requestAnimationFrame)")
    top = line.bounding_box()["y"]
    client.chat_update(channel=product.id, ts=posts[2], text="-", blocks=CARDS)
    client.chat_postMessage(channel=product.id, text="Latest")
    expect(page.get_by_role("button", name="More below")).to_be_visible()
    assert line.bounding_box()["y"] == pytest.approx(top, abs=1)
    page.keyboard.type("ght\n")
    expect(page.locator("article", has_text="half a thought")).to_be_in_viewport()


def test_home_works_by_keyboard_and_a_permalink_opens_its_thread(workspace, page, client, product):
    page.get_by_role("link", name="leads").press("Tab")
    page.keyboard.press("Enter")
    page.locator("#home").get_by_role("button", name="Edit").press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    workspace.wait(lambda: not workspace.user("Ada Example").modal)
    said = workspace.user("Bo Sample").say(product, "Linked to")
    page.goto(client.chat_getPermalink(channel=product.id, message_ts=said.ts)["permalink"])
    expect(page.locator("#thread")).to_contain_text("Linked to")


def test_a_phone_shows_one_pane_at_a_time_with_nothing_off_its_edge(page, thread):
    page.set_viewport_size({"width": 360, "height": 700})
    expect(page.locator("#main")).to_be_hidden()
    assert page.evaluate(
        "[...document.querySelectorAll('#thread *')].every(e => e.getBoundingClientRect().right <= 360)"
    )
    press(page, "Close thread")
    press(page, "Channels")
    page.get_by_role("link", name="leads").click()
    expect(page.locator("#title")).to_have_text("# leads")
    expect(page.locator("#sidebar")).to_be_hidden()


def test_the_page_reconnects_after_a_restart_and_loses_no_draft(tab, tmp_path):
    with serve(Workspace.seeded(tmp_path)) as server:
        tab.goto(server.url)
        press(tab, "Try one agent")
        expect(tab.locator(".ephemeral")).to_contain_text("Countersign is not connected")
    expect(tab.locator("#outage")).to_be_visible()
    write(tab, "Still there?")
    expect(tab.locator("#toast")).to_contain_text("did not reach")
    again = Workspace.seeded(tmp_path)
    with serve(again, urlsplit(server.url).port) as server, BoltApp(again, server).on_socket():
        expect(tab.locator("#outage")).to_be_hidden()
        press(tab, "Send")
        expect(tab.locator("article")).to_have_text([re.compile("not connected"), re.compile("Still there")])


def test_an_attached_file_opens_as_plain_text(page, client, product):
    text = "<h1>Café</h1>"
    client.files_upload_v2(filename="plan.html", content=text, channel=product.id)
    with page.expect_popup() as opened:
        page.get_by_role("link", name="plan.html").click()
    expect(opened.value.locator("body")).to_have_text(text)


def test_the_sample_change_is_offered_only_if_there_is_one_and_is_not_sent_unasked(workspace, page, bolt_app):
    expect(page.locator("#ship")).to_be_hidden()
    workspace.sample_change = "/ship Mend it"
    page.reload()
    press(page, "Ship a sample change")
    expect(page.get_by_label("Message #product")).to_have_value("/ship Mend it")
    expect(page.get_by_label("Message #product")).to_be_focused()
    assert bolt_app.received("command") == []


@pytest.mark.parametrize("refused", [False, True])
def test_the_thread_that_ship_starts_opens_for_whoever_typed_it(workspace, page, client, product, refused):
    write(page, "/ship Mend it")
    workspace.wait(lambda: any(ack.payload.get("command") == "/ship" for ack in workspace.acks))
    workspace.user("Bo Sample").say(product, "Meanwhile")
    if refused:
        client.chat_postEphemeral(channel=product.id, user=workspace.user("Ada Example").id, text="No")
    client.chat_postMessage(channel=product.id, text="Working on it")
    expect(page.locator("#channel")).to_contain_text("Working on it")
    expect(page.locator("#thread article")).to_have_text([] if refused else [re.compile("Working on it")])
    assert ("thread=" in page.url) is not refused


def test_replies_in_a_row_name_their_author_once(workspace, page, thread, client, product):
    ts = workspace.messages(product)[0].ts
    workspace.user("Bo Sample").say(product, "Wait", ts)
    for text in ("One", "Two"):
        client.chat_postMessage(channel=product.id, thread_ts=ts, text=text)
    expect(thread.locator("article", has_text="Two").locator(".avatar")).to_be_hidden()
    expect(thread.locator("article", has_text="One").locator(".avatar")).to_be_visible()


def test_a_dm_is_unread_until_seen_takes_no_typing_and_links_to_threads(workspace, page, client, product):
    ada, said = workspace.user("Ada Example"), workspace.user("Bo Sample").say(product, "Linked to")
    link = client.chat_getPermalink(channel=product.id, message_ts=said.ts)["permalink"]
    blocks = [section(f"<{link}|The thread>"), actions(button("Answer", "edit"))]
    client.chat_postMessage(channel=ada.id, text="-", blocks=blocks)
    page.get_by_role("link", name="Countersign 1 unread").click()
    expect(page.locator(".unread")).to_have_count(0)
    expect(page.get_by_role("textbox")).to_have_count(0)
    press(page, "Answer")
    form = modal(
        field("Statement", {"type": "plain_text_input"}, optional=True),
        field("Starts", {"type": "timepicker"}),
        field("Days", {"type": "multi_static_select", "options": [option("Mon"), option("Tue")]}),
        submit=plain("Save"),
        callback_id="edit",
    )
    client.views_update(view_id=workspace.wait(lambda: ada.modal).pane.id, view=form)
    page.get_by_label("Starts").fill("08:15")
    page.get_by_role("group", name="Days").get_by_label("Tue").check()
    press(page, "Save")
    page.get_by_role("link", name="The thread").click()
    expect(page.locator("#thread")).to_contain_text("Linked to")
    [sent] = (
        ack.payload["view"]["state"]["values"] for ack in workspace.acks if ack.kind == "view_submission"
    )
    assert sent["starts"]["value"]["selected_time"] == "08:15"
    assert sent["days"]["value"]["selected_options"] == [option("Tue")]


def chosen(bolt_app):
    return [body["actions"][0]["selected_option"]["value"] for body in bolt_app.received("block_actions")]


def test_a_menu_works_by_keyboard_and_escape_closes_only_the_menu(
    page, thread, client, bolt_app, workspace, product
):
    line = section("A line", accessory=overflow("Keep", "Skip", "Wrong", confirm=SURE))
    client.chat_postMessage(
        channel=product.id, thread_ts=workspace.messages(product)[0].ts, text="-", blocks=[line]
    )
    opener = thread.get_by_role("button", name="More options")
    opener.press("Enter")
    expect(thread.get_by_role("menuitem", name="Keep")).to_be_focused()
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()
    for key in ("Enter", "ArrowUp", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("alertdialog")).to_be_visible()
    assert chosen(bolt_app) == []
    press(page.get_by_role("alertdialog"), "Yes")
    assert workspace.wait(lambda: chosen(bolt_app)) == ["skip"]


def test_on_a_phone_a_menu_opens_within_the_screen_wherever_it_is(page, client, bolt_app, workspace, product):
    page.set_viewport_size({"width": 390, "height": 700})
    menu = overflow("Skip", "A long label " * 5)
    blocks = [
        section("A long line. " * 12, accessory=menu),
        actions(menu),
        actions(button("Approve this", "a"), menu),
    ]
    client.chat_postMessage(channel=product.id, text="-", blocks=blocks)
    for nth in range(3):
        press(page, "More options", nth)
        box = page.get_by_role("menu").bounding_box()
        assert 0 <= box["x"] <= 390 - box["width"] and 0 <= box["y"] <= 700 - box["height"]
        choose(page, "Skip")
    workspace.wait(lambda: chosen(bolt_app) == ["skip"] * 3)


def test_a_broadcast_shows_in_the_channel_and_in_its_thread_until_deleted(workspace, page, client, product):
    root = workspace.user("Bo Sample").say(product, "The call")
    ts = client.chat_postMessage(channel=product.id, thread_ts=root.ts, text="Recap", reply_broadcast=True)[
        "ts"
    ]
    page.locator("#channel").get_by_role("link", name="replied to a thread").click()
    expect(page.locator("#thread")).to_contain_text("Also sent to the channel")
    client.chat_update(channel=product.id, ts=ts, text="Approved recap")
    expect(page.get_by_text("Approved recap")).to_have_count(2)
    client.chat_delete(channel=product.id, ts=ts)
    expect(page.get_by_text("Approved recap")).to_have_count(0)


def test_a_covered_form_comes_back_with_what_was_typed(page, client, product):
    press(page, "Try one agent")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Statement").fill("Half typed")
    for leave in (lambda: press(dialog, "Close"), lambda: page.keyboard.press("Escape")):
        press(dialog, "Deeper")
        expect(dialog).to_contain_text("On top")
        expect(dialog.get_by_label("Statement")).to_have_count(0)
        leave()
        expect(dialog.get_by_label("Statement")).to_have_value("Half typed")
    press(dialog, "Close")
    expect(dialog).to_be_hidden()


def test_a_document_in_a_dm_is_downloaded_whole_under_its_name(workspace, page, client):
    document = io.BytesIO()
    with zipfile.ZipFile(document, "w") as archive:
        archive.writestr("word/document.xml", "<document/>")
    dm = client.conversations_open(users=workspace.user("Ada Example").id)["channel"]["id"]
    client.files_upload_v2(filename="Café minutes.docx", file=document.getvalue(), channel=dm)
    page.goto(f"{page.url.partition('#')[0]}#channel={dm}")
    with page.expect_download() as download:
        page.get_by_role("link", name="minutes.docx").click()
    assert download.value.suggested_filename == "Café minutes.docx"
    assert download.value.path().read_bytes() == document.getvalue()


def test_a_person_writes_in_their_dm_and_in_its_threads(workspace, page):
    ada = workspace.user("Ada Example")
    page.goto(f"{page.url.partition('#')[0]}#channel={ada.dm.id}")
    press(page, "What waits for me?")
    workspace.wait(lambda: ada.dms)
    write(page, "And for Bo?", "Message Countersign")
    expect(page.locator("#messages article")).to_have_count(2)
    assert [one.words for one in ada.dms] == ["mine", "And for Bo?"]
    page.goto(f"{page.url}&thread={ada.dms[0].ts}")
    write(page, "Only P0s", "Reply")
    assert workspace.wait(lambda: workspace.thread(ada.dm, ada.dms[0].ts))[0].words == "Only P0s"
    expect(page.locator(".unread")).to_have_count(0)
