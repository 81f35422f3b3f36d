"""A site that mounts Visto as the manual says, for plain uvicorn."""

from pathlib import Path

from fastapi import FastAPI

import visto

chat = visto.create_app(Path(__file__).with_name("visto.toml"))
app = FastAPI(lifespan=chat.lifespan)
app.mount("/chat", chat)
