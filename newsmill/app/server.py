"""The web app and its HTTP API. Nothing here starts Spark or calls out to the network."""

import html
import os
import socket
import threading
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, cast

os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"

import gradio as gr
import uvicorn
from fastapi import FastAPI, HTTPException
from pydantic import BaseModel, Field
from starlette.middleware.trustedhost import TrustedHostMiddleware

from newsmill.app.predictor import Predictor, classifiers
from newsmill.errors import NewsmillError
from newsmill.lake.lake import Lake
from newsmill.recipe.model import Recipe
from newsmill.rows import Row
from newsmill.udfs.extraction.extractor import Extractor
from newsmill.udfs.limits import MAX_PAYLOAD_BYTES
from newsmill.udfs.warc.captures import Capture

MAX_CHARACTERS = 1_000_000
SHOWN_CLASSES = 5
LOOPBACK = ("127.0.0.1", "localhost")
Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
STYLE = """
.words span { display: inline-block; margin: 2px; padding: 1px 8px; border-radius: 6px }
.words span { background: var(--color-accent-soft) }
.words p { margin: 0 0 4px; font-size: var(--text-sm) }
.words, .shares { background: var(--block-background-fill) !important; border: 0 !important }
.shares .output-class { padding: 8px 0 !important; font-size: var(--text-xl) !important }
"""


class Request(BaseModel, extra="forbid"):
    content: Text | None = None
    headline: Text | None = None
    brief: Text | None = None
    authors: list[Text] = Field(default=[], max_length=100)
    runs: list[str] = Field(default=[], max_length=100)


class Service:
    def __init__(self, lake: Lake, recipe: Recipe, runs: list[str]) -> None:
        self._predictor = lru_cache(maxsize=32)(lambda names: Predictor(lake, names))
        self._extractor, self._lock = Extractor(recipe), threading.Lock()
        self.defaults = self._predictor(tuple(runs)).runs
        self.choices = classifiers(lake)
        self.predict(Request(content="warm", headline="warm", brief="warm"))

    def predict(self, request: Request) -> list[Row]:
        # Tokenisers and the masker's cache are not made for threads.
        with self._lock:
            predictor = self._predictor(tuple(request.runs or (run.run for run in self.defaults)))
            return list(predictor.predict([request.model_dump()], explain=True))

    def read_page(self, path: str) -> tuple[str, str, str]:
        found = self._extractor.extract(Capture(None, payload=Path(path).read_bytes()))
        if not found.content:
            raise gr.Error(
                f"No article was found on this page ({found.problem}). Paste its text instead.", print_exception=False
            )
        return found.headline or "", found.content, ", ".join(found.authors or ())


def serve(service: Service, host: str, port: int) -> None:
    api = FastAPI(title="newsmill", docs_url=None, redoc_url=None)
    if host in LOOPBACK:
        # Otherwise a web page could reach this server by pointing its own name at loopback.
        api.add_middleware(TrustedHostMiddleware, allowed_hosts=list(LOOPBACK))

    @api.post("/api/predict")
    def predict(request: Request) -> list[dict[str, Any]]:
        try:
            return service.predict(request)
        except NewsmillError as error:
            raise HTTPException(400, str(error)) from error

    fonts: dict[str, Any] = {"font": ["system-ui", "sans-serif"], "font_mono": ["ui-monospace", "monospace"]}
    theme = gr.themes.Base(primary_hue="teal", **fonts).set(button_primary_background_fill="*primary_700")
    app = gr.mount_gradio_app(
        api,
        _page(service),
        "/",
        theme=theme,
        css=STYLE,
        max_file_size=MAX_PAYLOAD_BYTES,
        footer_links=[],
        ssr_mode=False,
        enable_monitoring=False,
    )
    with socket.create_server((host, port)) as listener:
        print(f"http://{host}:{listener.getsockname()[1]}", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def _page(service: Service) -> gr.Blocks:
    def classify(headline: str, content: str, authors: str, *runs: str) -> list[Any]:
        if not (headline + content).strip() or max(map(len, (headline, content, authors))) > MAX_CHARACTERS:
            raise gr.Error(
                f"Paste an article of up to {MAX_CHARACTERS:,} characters, or upload a saved page.",
                print_exception=False,
            )
        request = Request(
            headline=headline,
            content=content,
            brief=content.strip().partition("\n")[0],
            authors=[name.strip() for name in authors.split(",")][:100],
            runs=list(runs),
        )
        results = {result["run"]: result for result in service.predict(request)}
        return [part for run in runs for part in (results[run]["probabilities"] or None, _words(results[run]))]

    with gr.Blocks(title="newsmill", analytics_enabled=False) as page:
        gr.Markdown("# newsmill\nWhat does an article's text alone tell about it?")
        with gr.Row():
            with gr.Column():
                headline = gr.Textbox(label="Headline")
                content = gr.Textbox(label="Article", lines=10, max_lines=16, placeholder="Paste the article's text")
                authors = gr.Textbox(visible="hidden")
                with gr.Row():
                    upload = gr.UploadButton("Upload a saved page", file_types=[".html", ".htm", ".xhtml"])
                    button = gr.Button("Classify", variant="primary")
            with gr.Column():
                choosers, outputs = [], list[Any]()
                for run in service.defaults:
                    choices = [
                        (f"{other.title}{other.setting_suffix}: {other.run}", other.run)
                        for other in service.choices
                        if other.task == run.task
                    ]
                    with gr.Group():
                        choosers.append(gr.Dropdown(choices, value=run.run, label=run.task.capitalize()))
                        outputs += [
                            gr.Label(show_label=False, elem_classes="shares", num_top_classes=SHOWN_CLASSES),
                            gr.HTML(elem_classes="words", padding=True),
                        ]
        inputs = [headline, content, authors, *choosers]
        gr.on([button.click, *(chooser.input for chooser in choosers)], classify, inputs, outputs, api_name="classify")
        upload.upload(service.read_page, upload, [headline, content, authors]).success(
            classify, inputs, outputs, api_visibility="private"
        )
    return cast(gr.Blocks, page)


def _words(result: Row) -> str:
    if not result["prediction"]:
        return "<p>The text that this model reads is empty.</p>"
    chips = "".join(f"<span>{html.escape(word)}</span>" for word in result["words"])
    return chips and f"<p>Weighed most</p>{chips}"
