import logging

from fastapi import FastAPI
from fastapi.responses import FileResponse
from pricing import total

app = FastAPI()


@app.middleware("http")
async def pass_on(request, call_next):
    """Most apps have a middleware, and it makes the trace longer and nested."""
    return await call_next(request)


@app.get("/")
def page():
    return FileResponse("page.html")


@app.post("/crash")
def crash():
    return {"total": total({})}


@app.post("/swallow")
def swallow():
    try:
        total({})
    except KeyError:
        logging.exception("The total was left out")
    return {}


@app.post("/fine")
def fine():
    return {}
