"""Editing a row from a page that may be old."""

from datetime import date, time
from typing import Any

from django import forms
from django.http import QueryDict


class EditForm(forms.ModelForm):  # type: ignore[type-arg]
    """Its page sends back what it showed. Only what was changed there is saved, and never over a change unseen."""

    secret: tuple[str, ...] = ()  # fields whose values stay out of the audit trail

    def __init__(self, data: QueryDict | None, files: Any = None, **options: Any) -> None:
        self._merged = QueryDict(mutable=True) if data is None else data.copy()
        super().__init__(None if data is None else self._merged, files, **options)
        self._columns = {column.name for column in self.instance._meta.fields}

    def __getitem__(self, name: str) -> forms.BoundField:
        """Here and not at the start, since a subclass may replace a field."""
        bound = super().__getitem__(name)
        if name in self._columns:
            bound.field.show_hidden_initial = True
            # At Back or a reload, a browser would put an old page's ticks over the new values.
            bound.field.widget.attrs.setdefault("autocomplete", "off")
        return bound

    def _merge(self, bound: forms.BoundField) -> bool:
        """What the page left alone takes its present value. Returns whether it changed what another has changed."""
        field = bound.field
        now = field.hidden_widget().format_value(field.prepare_value(bound.initial)) or ""
        shown = self._merged.get(bound.html_initial_name, now)
        self._merged[bound.html_initial_name] = now
        if not _differs(field, shown, bound.data):
            self._merged[bound.html_name] = now
            return False
        # A browser sends every line's end as CR LF.
        return shown.splitlines() != now.splitlines() and _differs(field, now, bound.data)

    def full_clean(self) -> None:
        clashes = [bound for bound in self if self.is_bound and bound.name in self._columns and self._merge(bound)]
        super().full_clean()
        for bound in clashes:
            to = "" if bound.name in self.secret else f" to “{_in_words(bound.field, bound.initial)}”"
            self.add_error(bound.name, f"Someone changed this{to} after the page was opened. Save again to replace it.")

    def save_changes(self, *also: str) -> str:
        """`also` names columns that the caller has set. Returns the old and new values, for the audit trail."""
        changed = [self[name] for name in self.changed_data if name in self._columns]
        self.instance.save(update_fields=[*(bound.name for bound in changed), *also])
        return "; ".join(f"{bound.label}: {self._change(bound)}" for bound in changed)

    def _change(self, bound: forms.BoundField) -> str:
        if bound.name in self.secret:
            return "changed"
        return " → ".join(_in_words(bound.field, each) for each in (bound.initial, self.cleaned_data[bound.name]))


def _differs(field: forms.Field, text: str, typed: Any) -> bool:
    try:
        return field.has_changed(field.to_python(text), typed)
    except forms.ValidationError:
        return True


def _in_words(field: forms.Field, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, time):
        return f"{value:%H:%M}"
    if isinstance(value, date):
        return f"{value.day} {value:%b %Y}"
    if value in field.empty_values:
        return "empty"
    return str(dict(getattr(field, "choices", ())).get(field.prepare_value(value), value))
