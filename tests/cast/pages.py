"""The inbox as a browser without scripts sees it."""

import re
from http.cookiejar import CookieJar

import httpx2


class Pages:
    """Paths are below /inbox. Redirects are returned, not followed."""

    def __init__(self, url, **headers):
        self.url, self.headers, self.jar = url, headers, CookieJar()
        self.csrf = ""

    def sign_in(self, member):
        assert self.try_password(member.email, member.password).status_code == 303
        self.get("/profile")
        return self

    def try_password(self, email, password, path="/sign-in"):
        self.get("/sign-in")
        return self.post(path, email=email, password=password)

    def get(self, path, **query):
        response = self.request("GET", path, params=query or None)
        if token := re.search(r'name="csrf" value="([^"]+)"', response.text):
            self.csrf = token[1]
        return response

    def post(self, path, /, **form):
        return self.request("POST", path, data={"csrf": self.csrf, **form})

    def request(self, method, path, **options):
        with httpx2.Client(cookies=self.jar, headers=self.headers, trust_env=False, verify=False) as http:
            return http.request(method, f"{self.url}/inbox{path}", timeout=30, **options)

    @property
    def cookies(self):
        return {cookie.name: cookie.value for cookie in self.jar}
