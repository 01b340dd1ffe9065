"""What the app's page asks of the server."""

from typing import Any

import flask
import pydantic

from ..errors import HeadsupError
from ..processing.loading import is_light_install
from ..server import page_nonce, request_as
from .jobs import Job, Jobs
from .questions import Answer, Question
from .showing import Look, answer_html, app_page, tree_picture
from .uploads import Uploads

# A request waits so long for its answer, and else says how far the work is.
_WAIT_SECONDS = 0.3


def app_routes(uploads: Uploads, jobs: Jobs) -> flask.Blueprint:
    routes, request = flask.Blueprint("app", __name__), flask.request

    def known(job_id: str) -> Job:
        return jobs.known.get(job_id) or flask.abort(410)

    def answered(job_id: str) -> tuple[Question, Answer, Look]:
        job = known(job_id)
        try:
            look = Look.model_validate(request.args.to_dict())
        except pydantic.ValidationError:
            flask.abort(400)
        return job.question, job.answer or flask.abort(410), look

    def status(job: Job) -> dict[str, Any]:
        if not job.ended.wait(_WAIT_SECONDS):
            return {"id": job.id, "state": "working", "doing": job.doing, "share": job.share}
        return {
            "id": job.id,
            "state": "stopped" if job.is_stopped else "done" if job.answer else "failed",
            "about": job.about,
            "notes": list(map(uploads.without_paths, job.notes)),
            "problem": uploads.without_paths(job.problem),
            "isOfPattern": job.is_of_pattern,
        }

    @routes.errorhandler(HeadsupError)
    def explain(error: HeadsupError) -> tuple[dict[str, str], int]:
        return {"problem": str(error)}, 422

    @routes.get("/")
    def page() -> str:
        return app_page(page_nonce(), is_light=is_light_install())

    @routes.get("/state")
    def state() -> dict[str, Any]:
        """A page that is loaded again goes on where it was."""
        last = jobs.last_asked
        return {"files": list(uploads.sizes().items()), "question": last and last.model_dump()}

    @routes.put("/files")
    def add_file() -> dict[str, Any]:
        uploads.add(request.args["name"], request.get_data())
        return {}

    @routes.delete("/files")
    def remove_files() -> dict[str, Any]:
        uploads.remove(request.args.get("name"))
        return {}

    @routes.post("/jobs")
    def ask() -> dict[str, Any]:
        return status(jobs.start(request_as(Question)))

    @routes.get("/jobs/<job_id>")
    def watch(job_id: str) -> dict[str, Any]:
        return status(known(job_id))

    @routes.delete("/jobs")
    def stop() -> dict[str, Any]:
        jobs.stop()
        return {}

    @routes.get("/jobs/<job_id>/html")
    def html(job_id: str) -> dict[str, str]:
        return {"html": answer_html(*answered(job_id))}

    @routes.get("/jobs/<job_id>/table")
    def table(job_id: str) -> flask.Response:
        return flask.Response(answered(job_id)[1].table, mimetype="text/csv")

    @routes.get("/jobs/<job_id>/trees/<int:number>")
    def tree(job_id: str, number: int) -> flask.Response:
        _, answer, look = answered(job_id)
        if number not in answer.sentences:
            flask.abort(404)
        drawn = tree_picture(answer, number, look)
        return flask.Response(drawn, mimetype="application/octet-stream")

    return routes
