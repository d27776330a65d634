"""A file was downloaded."""

from ..claims.events import EventClaim, Search, holds_text
from ..claims.outcome import Outcome, undecided
from ..claims.values import show
from ..model.proof.evidence import Channel, Evidence
from ..model.proof.verdicts import Grade, Reason

# Office programs open HTML, and exports make use of that.
_MAY_BE_HTML = (".html", ".htm", ".xhtml", ".txt", ".xls", ".doc")


class DownloadClaim(EventClaim, tag="download"):
    grade = Grade.NET

    name_contains: str | None = None

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        downloads = self.in_window(evidence.downloads, evidence)
        seen = ", ".join(f"{show(download.name)} {download.state}" for download in downloads[-3:])
        named = [download for download in downloads if holds_text(download.name, self.name_contains, False)]
        outcome = Search(
            named,
            (Channel.DOWNLOADS,),
            lambda download: download.state == "finished",
            lambda download: f"downloaded {show(download.name)}",
            f"no matching download (seen: {seen})" if seen else "no download",
        ).judge(evidence)
        if outcome.truth is False and (arriving := [one for one in named if one.state in ("begun", "arriving")]):
            return undecided(
                Reason.WINDOW_CLOSED_EARLY, f"{show(arriving[0].name)} was still downloading at the deadline"
            )
        pages = [one for one in named if one.is_page and not one.name.lower().endswith(_MAY_BE_HTML)]
        if outcome.truth and pages:
            why = f"downloaded {show(pages[0].name)}, but it holds a web page, as for a wrong path or a sign-in"
            return undecided(Reason.EVIDENCE_INCOMPLETE, why, advice="Check the file's address, and look at the file.")
        return outcome
