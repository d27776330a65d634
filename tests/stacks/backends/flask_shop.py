from pathlib import Path

from flask import Flask
from pricing import total

app = Flask(__name__)


@app.get("/")
def page():
    return Path("page.html").read_text()


@app.post("/crash")
def crash():
    return {"total": total({})}


@app.post("/swallow")
def swallow():
    try:
        total({})
    except KeyError:
        app.logger.exception("The total was left out")
    return {}


@app.post("/fine")
def fine():
    return {}
