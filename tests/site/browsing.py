"""Reads a page's links and forms, and sends a form as a browser would."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin

from django.core.files.uploadedfile import SimpleUploadedFile


@dataclass
class Control:
    tag: str
    attributes: dict
    words: str = ""
    options: list = field(default_factory=list)

    name = property(lambda self: self.attributes.get("name"))
    value = property(lambda self: self.attributes.get("value") or "")
    kind = property(lambda self: self.attributes.get("type", "submit" if self.tag == "button" else self.tag))

    def sent(self):
        """What it sends if nobody touches it, or None."""
        if self.kind in ("checkbox", "radio"):
            return (self.value or "on") if "checked" in self.attributes else None
        if self.tag == "select":
            return next((each for each in self.options if "selected" in each.attributes), self.options[0]).value
        text = self.words.removeprefix("\n") if self.tag == "textarea" else self.value
        return None if self.tag == "button" or self.kind == "file" else "\r\n".join(text.splitlines())


@dataclass
class Button:
    page: str
    action: str
    control: Control
    form: list

    words = property(lambda self: " ".join(self.control.words.split()))

    def data(self, **typed):
        """A value of None takes a tick off. A file is (name, bytes)."""
        data = {}
        for each in self.form:
            if each.name and each.sent() is not None:
                data.setdefault(each.name, []).append(each.sent())
        if self.control.name:
            data[self.control.name] = self.control.value
        assert typed.keys() <= {each.name for each in self.form}, "the form has no such field"
        files = {name: SimpleUploadedFile(*value) for name, value in typed.items() if isinstance(value, tuple)}
        return {name: value for name, value in (data | typed | files).items() if value is not None}

    def tap(self, client, follow=True, **typed):
        return client.post(self.action, self.data(**typed), follow=follow, headers={"Referer": self.page})


class Page(HTMLParser):
    """`buttons` are those that send a POST."""

    def __init__(self, response):
        super().__init__()
        self.address, self.text = response.wsgi_request.get_full_path(), response.text
        self.links, self._forms, self._form, self._open = [], {}, None, None
        self.feed(self.text)
        self.buttons = [
            Button(self.address, self._url(each.attributes.get("formaction", form.get("action"))), each, controls)
            for form, controls in self._forms.values()
            for each in controls
            if form.get("method") == "post" and each.kind == "submit"
        ]

    def button(self, words):
        return next(button for button in self.buttons if button.words.startswith(words))

    def _url(self, given):
        return urljoin(self.address, given or "").partition("#")[0]

    def handle_starttag(self, tag, attributes):
        control = Control(tag, attributes := dict(attributes))
        if tag == "a" and "href" in attributes:
            self.links.append(self._url(attributes["href"]))
        elif tag == "form":
            self._form = self._forms[attributes.get("id", len(self._forms))] = (attributes, [])
        elif tag == "option":
            self._select.options.append(control)
        elif tag in ("input", "select", "textarea", "button"):
            self._open, self._select = None if tag == "input" else control, control
            if (form := self._forms.get(attributes.get("form"), self._form)) and "disabled" not in attributes:
                form[1].append(control)

    def handle_endtag(self, tag):
        if tag == "form":
            self._form = None
        elif self._open and tag == self._open.tag:
            self._open = None

    def handle_data(self, data):
        if self._open:
            self._open.words += data


def opened(client, address):
    return Page(client.get(address, follow=True))
