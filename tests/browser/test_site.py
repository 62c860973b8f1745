"""The built site, with no kernel. `new_page` also fails a test on an error or outside request."""

import re

import pytest
from playwright.sync_api import expect

from neuron_path.lessons.instances import QUIZ
from neuron_path.teaching import catalog
from neuron_path.teaching.quiz import shuffled

pytestmark = pytest.mark.browser

LEVEL_1 = [entry.path for entry in catalog.lessons() if entry.level.startswith("Level 1")]
INSTANCES = catalog.find("04").path
RIGHT = [[option.correct for option in one.options].index(True) for one in shuffled(QUIZ)]
ALL_RIGHT = f"{len(QUIZ)} of {len(QUIZ)} right"


def visit(page, site, notebook):
    page.goto(f"{site}/{notebook.with_suffix('.html')}")


def answer_all(page):
    for number, place in enumerate(RIGHT):
        page.locator(".np-question").nth(number).get_by_role("button").nth(place).click()


def brightness(locator, colour):
    value = locator.evaluate(f"node => getComputedStyle(node).{colour}")
    return sum(map(int, re.findall(r"\d+", value)[:3])) / 3


def test_a_quiz_works_by_keyboard_in_the_dark_on_a_phone_and_is_remembered(site, new_page):
    page = new_page(width=375, scheme="dark")
    visit(page, site, INSTANCES)
    card = page.locator(".np-quiz .np-card")
    assert brightness(card, "backgroundColor") < 60 and brightness(card, "color") > 200
    assert brightness(page.locator(".text_html:has(.np-quiz)"), "backgroundColor") < 60
    expect(card.locator(".np-why:visible")).to_have_count(0)

    card.get_by_role("button").first.focus()
    for question in shuffled(QUIZ):
        for _ in question.options:
            page.keyboard.press("Enter")
            page.keyboard.press("Tab")
    expect(page.locator(".np-score")).to_have_text(ALL_RIGHT)
    expect(card.locator(".np-why:visible")).to_have_count(sum(len(one.options) for one in QUIZ))
    expect(card.get_by_role("button", name="Start again")).to_be_focused()

    page.reload()
    expect(page.locator(".np-score")).to_have_text(ALL_RIGHT)
    expect(card.locator("[data-result=wrong]")).to_have_count(sum(RIGHT))


def test_an_explorer_answers_the_keyboard(site, new_page):
    page = new_page(width=375)
    visit(page, site, INSTANCES)
    readout = page.locator(".np-reduce [aria-live]").first
    before = readout.inner_text()
    slider = page.get_by_role("slider", name="Tensor size")
    slider.press("Home")
    expect(slider).to_have_attribute("aria-valuetext", "1 KiB")
    expect(slider).to_be_focused()
    assert readout.inner_text() != before


def test_the_end_of_a_lesson_leads_to_the_next_page(site, new_page):
    page = new_page()
    first, second = catalog.lessons()[:2]
    visit(page, site, first.path)
    page.locator(".np").get_by_role("link", name=second.title).click()
    expect(page.locator("article h1")).to_contain_text(second.title)


def test_the_map_shows_the_readers_progress_and_not_the_builders(site, new_page):
    page = new_page()
    visit(page, site, catalog.WELCOME)
    expect(page.locator(".np-level")).to_have_count(4)
    expect(page.locator("[data-state='not started']")).to_have_count(len(catalog.lessons()))
    expect(page.locator(".np-continue")).to_contain_text("Start here: 01")

    page.locator(".np-map").get_by_role("link", name=re.compile("^04")).click()
    answer_all(page)
    page.get_by_role("button", name="Start again").click()
    expect(page.locator(".np-score")).to_have_text(f"0 of {len(QUIZ)} right")
    page.go_back()
    expect(page.locator("[data-state=done]")).to_contain_text("04")
    expect(page.locator(".np-continue")).to_contain_text("Continue here: 05")


@pytest.mark.parametrize("saved", ["{", "null", '{"updated": 1, "picks": 7}'])
def test_damaged_storage_counts_as_none(site, new_page, saved):
    page = new_page()
    page.add_init_script(f"localStorage.setItem('neuron-path:1:04-instances', {saved!r})")
    visit(page, site, INSTANCES)
    expect(page.locator(".np-score")).to_have_text(f"0 of {len(QUIZ)} right")


def test_quiz_and_map_work_with_storage_blocked(site, new_page):
    page = new_page()
    # Only our keys: the site's theme raises errors of its own when it has no storage.
    page.add_init_script(
        """for (const method of ["getItem", "setItem"]) {
            const real = Storage.prototype[method];
            Storage.prototype[method] = function (key, value) {
                if (key.startsWith("neuron-path")) throw new DOMException("", "SecurityError");
                return real.call(this, key, value);
            };
        }"""
    )
    visit(page, site, INSTANCES)
    answer_all(page)
    expect(page.locator(".np-score")).to_have_text(ALL_RIGHT)
    expect(page.locator(".np-quiz")).to_contain_text("blocks storage")
    visit(page, site, catalog.WELCOME)
    expect(page.locator(".np-continue")).to_contain_text("Start here")


@pytest.mark.parametrize("notebook", [catalog.WELCOME, *LEVEL_1], ids=lambda path: path.stem)
def test_every_widget_draws_and_fits_a_phone(site, new_page, notebook):
    page = new_page(width=375)
    visit(page, site, notebook)
    widgets = page.locator("div[id^='np-']:has(+ script[type=module])")
    assert widgets.count() >= (1 if notebook == catalog.WELCOME else 2)
    for widget in widgets.all():
        expect(widget.locator("> .np > .np-card")).to_be_visible()
        assert not re.search(r"\b(undefined|NaN)\b|\[object ", widget.inner_text())
        assert widget.evaluate("node => node.scrollWidth <= node.clientWidth"), widget.inner_text()
    expect(page.locator(".np a[href$='.ipynb']:visible")).to_have_count(0)
    expect(page.locator(".output.traceback")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
