"""The password before the labs. The link that a visitor came with survives any number of wrong tries."""

from __future__ import annotations

import hmac
import json
import os
import re
from collections.abc import Callable
from pathlib import Path

import jinja2
from bokeh.server.auth_provider import AuthProvider
from tornado.web import RequestHandler

from museviz._errors import InputError
from museviz.labs.shared import assets, kept_uploads
from museviz.labs.shared.base_lab import log_out

# Panel looks in this cookie for who has logged in.
_COOKIE, _DAYS = kept_uploads.LOGIN_COOKIE, 1
# After the login a visitor goes to a page of this server, and nowhere else.
_OUR_PAGE = re.compile(r"/\w+(\?[!-~]*)?")


def end_visit(request: RequestHandler) -> None:
    """At each login and logout: the next person at this computer must not find the last one's uploads."""
    log_out(request.get_cookie(kept_uploads.COOKIE))
    request.clear_cookie(kept_uploads.COOKIE)


class Login(AuthProvider):
    """`secret` is everyone's password, or the path of a JSON file of names and passwords."""

    login_url, logout_url = "/login", "/logout"

    def __init__(self, secret: str) -> None:
        self._secret, self._file = secret, Path(secret) if os.path.isfile(secret) else None  # noqa: PTH113
        self._passwords()
        super().__init__()

    @property
    def asks_for_name(self) -> bool:
        return self._file is not None

    def admits(self, name: str, password: str) -> bool:
        expected = self._passwords().get(name) if self._file else self._secret
        return expected is not None and hmac.compare_digest(password.encode(), expected.encode())

    def _passwords(self) -> dict[str, str]:
        """The file is read for each try, so a teacher can add a name without a restart."""
        try:
            listed = json.loads(self._file.read_text(encoding="utf-8-sig")) if self._file else {}
            return {name: str(password) for name, password in listed.items()}
        except (OSError, ValueError, AttributeError):
            raise InputError(f'{self._file} must be JSON such as {{"name": "password"}}.') from None

    @property
    def get_user(self) -> Callable[[RequestHandler], str | None]:
        return lambda page: (page.get_signed_cookie(_COOKIE, max_age_days=_DAYS) or b"").decode() or None

    @property
    def login_handler(self) -> type[RequestHandler]:
        return _LoginPage

    @property
    def logout_handler(self) -> type[RequestHandler]:
        return _Logout


class _LoginPage(RequestHandler):
    def get(self) -> None:
        self._show()

    def post(self) -> None:
        name, password = self.get_argument("username", ""), self.get_argument("password", "", strip=False)
        if not self.application.auth_provider.admits(name, password):  # type: ignore[attr-defined]
            self.set_status(403)
            self._show(name, wrong=True)
            return
        end_visit(self)
        self.set_signed_cookie(_COOKIE, name or "visitor", expires_days=_DAYS, httponly=True, samesite="Lax")
        wanted = self.get_argument("next", "")
        self.redirect(f".{wanted}" if _OUR_PAGE.fullmatch(wanted) else "./stream")

    def _show(self, name: str = "", wrong: bool = False) -> None:
        page = jinja2.Template(assets.read("shared/web/login.html"), autoescape=True)
        login = self.application.auth_provider  # type: ignore[attr-defined]
        left = "left" in self.request.arguments
        self.write(page.render(asks_for_name=login.asks_for_name, name=name, wrong=wrong, left=left))


class _Logout(RequestHandler):
    def get(self) -> None:
        end_visit(self)
        self.clear_cookie(_COOKIE)
        self.redirect("./login?left")
