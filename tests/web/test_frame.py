"""Keys, users, languages, small screens, and stored text that looks like markup."""

import re

from latewood.knowledge.profiles import SECTIONS
from latewood.language.feelings import FEELINGS
from latewood.language.packs import pack

VIEWS = ("ask", "timeline", "facts", "profile", "chat", "data", "privacy")
MARKUP = '<img src=x onerror="alert(1)">'


def sign_in(page, key):
    page.get_by_label("Key").fill(key)
    page.get_by_role("button", name="Sign in").click()


def each_view(page, expect):
    for view in (*VIEWS[1:], VIEWS[0]):
        link = page.locator(f"nav a[href='#{view}']").first
        link.click()
        expect(page.locator("h1")).to_have_text(link.inner_text())
        yield view


def test_a_users_key_opens_only_that_user_and_stays_out_of_urls(visit, server, memory, ana, expect):
    memory.add("I keep bees.", user="bob")
    key, urls = server.key("ana"), []
    page = visit(server, "?user=bob#facts", refusals=[401])
    page.on("request", lambda request: urls.append(request.url))
    sign_in(page, "lw_guess")
    expect(page.get_by_role("alert")).to_have_text("That key is unknown or revoked.")
    sign_in(page, key)
    expect(page.locator("main")).to_contain_text("Ana lives in Lisbon.")
    expect(page.locator("button.whose")).to_have_count(0)
    page.reload()
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("body")).not_to_contain_text("Ana")
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0
    sign_in(page, key)
    expect(page.locator("h1")).to_have_text("Facts")
    server.revoke(key)
    page.get_by_role("link", name="Profile").click()
    expect(page.get_by_role("alert")).to_have_text("That key is unknown or revoked.")
    assert urls and not any(key in url for url in urls)


def test_a_key_for_all_users_picks_one(visit, server, memory, ana, expect):
    memory.add("I live in Oslo.", user="bob")
    key = server.key()
    page = visit(server, refusals=[401])
    sign_in(page, key)
    page.get_by_role("button", name="Where do I live?").click()
    expect(page.locator(".recalled")).to_contain_text("Lisbon")
    page.locator("#whose").click()
    page.get_by_role("button", name="bob").click()
    page.get_by_role("button", name="Where do I live?").click()
    expect(page.locator(".recalled")).to_contain_text("Oslo")
    expect(page.locator("body")).not_to_contain_text("Lisbon")


def test_markup_in_a_message_a_name_and_a_user_id_stays_text(visit, server, memory, expect):
    user, name = f"{MARKUP}&user=x#/+", f"<b>Eve</b>{MARKUP}"
    turns = [{"content": f"I live in Lisbon. The kettle says {MARKUP}."}, {"name": name, "content": "I live in Oslo."}]
    memory.add(turns, user=user, session=MARKUP, at="2024-03-12T09:30")
    memory.consolidate()
    page = visit(server, "#timeline/day/2024-03-12")
    page.locator(".period").click()
    expect(page.locator("dialog .byline b").last).to_have_text(name)
    expect(page.locator("dialog .said").first).to_contain_text(MARKUP)
    page.keyboard.press("Escape")
    page.locator("#whose").click()
    page.locator(".choice", has_text=user).click()
    shown = {"timeline": MARKUP, "facts": name, "profile": name, "data": user}
    for view in each_view(page, expect):
        expect(page.locator("main")).to_contain_text(shown.get(view, ""))
        expect(page.locator("img:not(.brand img)")).to_have_count(0)
    page.get_by_label("Question").fill("What does the kettle say?")
    page.keyboard.press("Enter")
    expect(page.locator(".recalled")).to_contain_text(MARKUP)


def test_every_view_of_an_empty_store_says_what_to_do(visit, server, expect):
    page = visit(server)
    advice = {"chat": "latewood serve --llm", "data": "Drop a file here", "privacy": "Nothing is muted"}
    for view in each_view(page, expect):
        expect(page.locator("main")).to_contain_text(advice.get(view, "Import a history"))


def test_on_a_phone_in_chinese_nothing_overflows_and_every_control_has_a_name(visit, server, ana, expect):
    page = visit(server, locale="zh-CN", viewport={"width": 320, "height": 640})
    expect(page.locator("h1")).to_have_text("提问")
    for view in each_view(page, expect):
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, view
        unnamed = r"- (?:button|link|textbox|searchbox|spinbutton|checkbox|combobox)(?! \").*"
        assert re.findall(unnamed, page.locator("body").aria_snapshot()) == [], view


def test_the_language_and_the_colours_are_remembered(visit, server, expect):
    page = visit(server)
    page.get_by_role("button", name="Switch between light and dark").click()
    page.get_by_role("button", name="中文").click()
    page.reload()
    expect(page.locator("h1")).to_have_text("提问")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")


def test_both_languages_have_the_same_strings_with_the_same_gaps(visit, server):
    page = visit(server)
    english, chinese = (page.evaluate(f"import('/web/{name}.js').then(m => m.default)") for name in ("en", "zh"))

    def gaps(table):
        return {key: set(re.findall(r"\{\w+\}", text)) for key, text in table.items()}

    assert gaps(english) == gaps(chinese)
    named = {f"section.{name}": pack("zh").name(name) for name in SECTIONS}
    named |= {f"feeling.{name}": pack("zh").name(name) for name in FEELINGS}
    assert named.items() <= chinese.items()
