"""The two pages, as a person works them."""

import json
from dataclasses import dataclass
from datetime import date, timedelta
from urllib.parse import urljoin

from playwright.sync_api import Page, expect

MARKUP = '<img src=x onerror="document.title=1"><i id=markup>x</i>'


@dataclass
class _Tab:
    page: Page

    @classmethod
    def open(cls, context, url):
        page = context.new_page()
        page.goto(url)
        return cls(page)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def heading(self, name):
        return self.page.get_by_role("heading", name=name, exact=True)

    def confirm(self, verb):
        self.page.get_by_role("dialog").get_by_role("button", name=verb, exact=True).click()

    def expect_problem(self, label, words):
        """Beside the field, for the eye and for a screen reader."""
        expect(self.field(label)).to_have_attribute("aria-invalid", "true")
        note = self.page.locator(f"#{self.field(label).get_attribute('aria-describedby')}")
        expect(note).to_be_visible()
        expect(note).to_contain_text(words)

    def expect_no_markup(self):
        expect(self.page.locator("#markup, main img, main a[href^=javascript]")).to_have_count(0)

    def expect_to_fit(self):
        assert self.page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0

    def tab_to(self, locator):
        for _ in range(60):
            if locator.evaluate("element => element === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {locator}")


class RunnerPage(_Tab):
    @property
    def weeks(self):
        return self.page.locator(".week")

    @property
    def last_exchange(self):
        return self.page.locator(".exchange").last

    def today(self):
        return date.fromisoformat(self.page.evaluate("new Date().toLocaleDateString('sv')"))

    def set_goal(self, weeks=8, **more):
        """From today, with the folded fields by their names in the request."""
        self.field("Race day").fill(str(self.today() + timedelta(weeks=weeks, days=-1)))
        if more:
            self.page.get_by_text("Target time, paces and more").click()
        for name, text in more.items():
            self.page.locator(f"[name={name}]").fill(text)

    def start_plan(self, weeks=8, **more):
        self.set_goal(weeks, **more)
        self.button("Write my plan").click()

    def make_plan(self, weeks=8, **more):
        self.start_plan(weeks, **more)
        expect(self.weeks).to_have_count(weeks)

    def ask(self, question):
        self.field("Your question").fill(question)
        self.field("Your question").press("Enter")

    def download(self, name):
        with self.page.expect_download() as download:
            self.button(f"{name} file").click()
        return download.value

    def saved(self, name):
        return json.loads(self.page.evaluate(f"localStorage.getItem('paceline.{name}')") or "null")

    def read_job(self, job_id):
        headers = {"X-App-Key": self.saved("appKey"), "X-User-ID": self.saved("userId")}
        url = urljoin(self.page.url, f"api/training-plan-jobs/{job_id}")
        return self.page.request.get(url, headers=headers)


class OperatorPage(_Tab):
    def go_to(self, section):
        self.page.get_by_role("link", name=section, exact=True).click()
        expect(self.heading(section)).to_be_visible()

    def expect_toast(self, words):
        expect(self.page.locator("#toast")).to_contain_text(words)

    def admin(self, method, path, body=None):
        key = json.loads(self.page.evaluate("sessionStorage.getItem('paceline.adminKey')"))
        url = urljoin(self.page.url, f"api/admin{path}")
        answer = self.page.request.fetch(
            url, method=method, headers={"X-Admin-Key": key}, data=body
        )
        assert answer.ok, answer.text()
        return answer.json()
