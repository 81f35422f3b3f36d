"""Builds pydantic-ai's model for a provider. Each SDK is slow to import, so only the one in use is loaded."""

import os
import re
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import urlsplit

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings as RequestSettings

from visto.config import ModelSettings

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_OWN_HOSTS = {"api.mistral.ai": "mistral", "api.deepseek.com": "deepseek", "openrouter.ai": "openrouter"}
_DEFAULT_URLS = {"ollama": "http://127.0.0.1:11434/v1", "openrouter": "https://openrouter.ai/api/v1"}
_OPENAI_NAME = re.compile(r"(ft:)?(gpt-(?!oss)|chatgpt-|o\d)")
_SETTINGS = {
    name.lower(): (name.lower(), f"{name}ModelSettings")
    for name in ("Anthropic", "Google", "Mistral", "OpenRouter")
}
_CACHED = ("anthropic_cache_tool_definitions", "anthropic_cache_instructions", "anthropic_cache_messages")


def model_for(settings: ModelSettings, http: httpx2.AsyncClient) -> Model:
    provider = _provider(settings)
    build = {"anthropic": _anthropic, "google": _google, "mistral": _mistral}.get(provider)
    return build(settings, http) if build else _like_openai(provider, settings, http)


def marks_its_cache(settings: ModelSettings) -> bool:
    """Anthropic caches only up to a marked part. The others find a repeated beginning by themselves."""
    return settings.provider == "anthropic" or (
        _provider(settings) == "openrouter" and settings.name.startswith("anthropic/")
    )


def known_settings(settings: ModelSettings) -> set[str]:
    """The keys that its `settings` may have."""
    if settings.provider == "ag-ui":
        return {"extra_headers", "forwarded_props"}
    module, name = _SETTINGS.get(_provider(settings), ("openai", "OpenAIResponsesModelSettings"))
    return {*getattr(import_module(f"pydantic_ai.models.{module}"), name).__annotations__}


def _provider(settings: ModelSettings) -> str:
    """A well-known host gets that provider's own class."""
    if settings.provider == "openai" and settings.api != "responses":
        return _OWN_HOSTS.get(urlsplit(settings.address or "").hostname or "", "openai")
    return settings.provider


def _anthropic(settings: ModelSettings, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic, omit
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(
        api_key=_key(settings),
        base_url=settings.address and settings.address.removesuffix("/v1"),
        default_headers=_unset(settings, "ANTHROPIC_CUSTOM_HEADERS", omit, {"X-Api-Key": _key(settings)}),
        http_client=http,
        max_retries=0,
    )
    cached = {} if "cache" in settings.settings else dict.fromkeys(_CACHED, True)
    provider = AnthropicProvider(anthropic_client=client)
    return AnthropicModel(settings.name, provider=provider, settings=_request(settings, **cached))


def _google(settings: ModelSettings, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    url = settings.address and settings.address.removesuffix("/v1beta")
    provider = GoogleProvider(api_key=_key(settings), base_url=url, http_client=http)
    return GoogleModel(settings.name, provider=provider, settings=_request(settings))


def _mistral(settings: ModelSettings, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.mistral import MistralModel
    from pydantic_ai.providers.mistral import MistralProvider

    url = settings.address and settings.address.removesuffix("/v1")
    provider = MistralProvider(api_key=_key(settings), base_url=url, http_client=http)
    return MistralModel(settings.name, provider=provider, settings=_request(settings))


def _like_openai(name: str, settings: ModelSettings, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers import Provider
    from pydantic_ai.providers.azure import AzureProvider
    from pydantic_ai.providers.deepseek import DeepSeekProvider
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    from visto.agent.model.chat_completions import ChatCompletions, Ollama

    client = _openai_client(settings, http)
    is_openais = bool(_OPENAI_NAME.match(settings.name))
    profile = OpenAIModelProfile()
    provider: Provider[AsyncOpenAI]
    if name == "openrouter":
        provider = OpenRouterProvider(openai_client=client)
        cached = _request(settings, cache=marks_its_cache(settings))
        return OpenRouterModel(settings.name, provider=provider, settings=cached)
    if name == "ollama":
        provider = OllamaProvider(openai_client=client)
        return Ollama(settings.name, provider=provider, settings=_request(settings))
    if name == "deepseek":
        provider = DeepSeekProvider(openai_client=client)
    elif name == "azure" or settings.api_version:
        provider = AzureProvider(openai_client=cast(Any, client))
    elif is_openais or not settings.base_url:
        provider = OpenAIProvider(openai_client=client)
    else:  # Only OpenAI's own models insist on the newer field, which other servers refuse or ignore.
        provider = OpenAICompatibleProvider("openai", openai_client=client)
        profile["openai_chat_supports_max_completion_tokens"] = False
    prefers_responses = is_openais and not settings.api_version if name == "azure" else not settings.base_url
    if settings.api == "responses" or (not settings.api and prefers_responses):
        unstored = _request(settings, openai_store=False)  # Or the provider keeps the conversation.
        return OpenAIResponsesModel(settings.name, provider=provider, settings=unstored)
    return ChatCompletions(settings.name, provider=provider, profile=profile, settings=_request(settings))


def _openai_client(settings: ModelSettings, http: httpx2.AsyncClient) -> "AsyncOpenAI":
    from openai import AsyncOpenAI, omit

    url, headers = settings.address, {"Authorization": f"Bearer {_key(settings)}"}
    if url and (settings.provider == "azure" or settings.api_version):
        url, headers = _azure_url(url, settings), headers | {"api-key": _key(settings)}
    elif url and settings.provider == "ollama":
        url = url.removesuffix("/v1") + "/v1"
    return AsyncOpenAI(
        api_key=_key(settings),
        base_url=url or _DEFAULT_URLS.get(settings.provider),
        default_query={"api-version": settings.api_version} if settings.api_version else None,
        default_headers=_unset(settings, "OPENAI_CUSTOM_HEADERS", omit, headers),
        http_client=http,
        max_retries=0,
    )


def _azure_url(address: str, settings: ModelSettings) -> str:
    """Azure's portal gives a resource's address, or the whole address of a deployment's endpoint."""
    if urlsplit(address).path:
        return address.removesuffix("/chat/completions").removesuffix("/responses")
    if not settings.api_version:
        return f"{address}/openai/v1"
    return f"{address}/openai" + ("" if settings.api == "responses" else f"/deployments/{settings.name}")


def _key(settings: ModelSettings) -> str:
    """The key is never empty, or the SDKs would send one from the environment to the `base_url`."""
    return (settings.api_key and settings.api_key.get_secret_value()) or "none"


def _unset(settings: ModelSettings, variable: str, omit: object, own: dict[str, str]) -> dict[str, Any]:
    """Headers that cancel those which an SDK takes from the environment, since they may hold keys too."""
    lines = os.environ.get(variable, "").splitlines() if settings.base_url else []
    by_lower = {name.lower(): value for name, value in own.items()}
    names = [line.partition(":")[0].strip() for line in lines if ":" in line]
    return {name: by_lower.get(name.lower(), omit) for name in names} | own


def _request(settings: ModelSettings, **defaults: object) -> RequestSettings:
    return cast(RequestSettings, {"max_tokens": settings.max_tokens, **defaults, **settings.settings})
