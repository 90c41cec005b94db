"""Verbs that name an attribute, with the words that follow them."""

from dataclasses import dataclass
from typing import Literal

from ....events.claims import Category
from ..tokens import Tokens

Aspect = Literal["state", "change", "event", "aside"]


@dataclass(frozen=True, slots=True)
class Frame:
    attribute: str
    single: bool
    category: Category
    aspect: Aspect = "state"
    denies: bool = False
    """The verb is the attribute's opposite: to hate is not to like."""


_FRAMES = {
    Frame("home", True, "person"): """live_in live_at live_on live_out_in live_over_in
        live_here_in reside_in reside_at be_based_in be_based_out_of be_settled_in""",
    Frame("home", True, "person", "change"): """move_to move_back_to move_over_to move_out_to
        move_house_to move_into relocate_to emigrate_to settle_in settle_down_in
        move_up_to move_down_to move_home_to move_in_to relocate_back_to move_away_to""",
    Frame("hometown", True, "person"): "be_from come_from",
    Frame("employer", True, "person"): """work_at work_for be_employed_by be_employed_at
        contract_at contract_for intern_at work_over_at""",
    Frame("teaching post", True, "person"): "teach_at",
    Frame("employer", True, "person", "change"): """join start_at start_work_at get_a_job_at
        get_a_new_job_at start_a_job_at start_a_new_job_at start_my_new_job_at take_a_job_at
        accept_a_job_at land_a_job_at get_hired_at get_hired_by be_hired_by be_hired_at
        change_jobs_to switch_jobs_to have_a_new_job_at move_jobs_to""",
    Frame("job", True, "person"): "work_as be_employed_as",
    Frame("job", True, "person", "change"): """get_a_job_as get_a_new_job_as start_a_new_job_as
        start_as start_work_as get_promoted_to be_promoted_to take_a_job_as be_hired_as
        get_hired_as retrain_as""",
    Frame("manager", True, "person"): "report_to report_into",
    Frame("partner", True, "person"): "be_married_to be_engaged_to date go_out_with",
    Frame("partner", True, "person", "change"): "marry get_married_to get_engaged_to",
    Frame("name", True, "person"): "be_called be_named",
    Frame("preferred name", True, "person"): "go_by",
    Frame("school", True, "person"): "study_at be_enrolled_at",
    Frame("major", True, "person"): "major_in",
    Frame("car", True, "person"): "drive",
    Frame("bike", True, "person"): "ride",
    Frame("bank", True, "person"): "bank_with bank_at",
    Frame("weight", True, "person"): "weigh",
    Frame("salary", True, "person"): "earn",
    Frame("age", True, "person", "change"): "turn",
    Frame("location", True, "project"): """be_hosted_in be_hosted_on be_hosted_at be_located_in
        be_located_at be_located_on be_stored_in be_kept_in be_parked_in be_parked_at
        be_parked_on be_held_in be_held_at be_deployed_in be_deployed_to meet_in take_place_in
        meet_at""",
    Frame("language", True, "project"): "be_written_in",
    Frame("language", True, "project", "change"): "be_rewritten_in be_ported_to",
    Frame("owner", True, "project"): "be_owned_by belong_to",
    Frame("assignee", True, "project"): "be_assigned_to",
    Frame(
        "assignee", True, "project", "change"
    ): "be_reassigned_to get_reassigned_to get_assigned_to",
    Frame("lead", True, "project"): "be_led_by be_run_by be_headed_by",
    Frame("manager", True, "project"): "be_managed_by",
    Frame("maintainer", True, "project"): "be_maintained_by",
    Frame("chair", True, "project"): "be_chaired_by",
    Frame("allergy", False, "person"): "be_allergic_to be_intolerant_to have_an_allergy_to",
    Frame("like", False, "preference"): """like love enjoy adore be_into be_a_fan_of be_keen_on
        be_a_big_fan_of be_a_huge_fan_of be_fond_of be_passionate_about be_obsessed_with
        be_interested_in be_big_fan_of be_huge_fan_of""",
    Frame("like", False, "preference", denies=True): "hate dislike detest loathe go_off",
    Frame("prefer", False, "preference"): "prefer",
    Frame("use", False, "preference"): "use host_on run_on deploy_on",
    Frame("have", False, "person"): "have own",
    Frame("take", False, "person"): "take",
    Frame("speak", False, "person"): "speak be_fluent_in",
    Frame("play", False, "preference"): "play",
    Frame("eat", False, "preference"): "eat",
    Frame("drink", False, "preference"): "drink",
    Frame("decision", False, "decision", "change"): """decide decide_on choose pick agree_to
        agree_on settle_on opt_for go_with""",
    Frame("insight", False, "insight", "change"): """realise realize learn_that discover_that
        notice find_that find_out""",
}
FRAMES = {
    tuple(phrase.split("_")): frame
    for frame, listing in _FRAMES.items()
    for phrase in listing.split()
}


def match_frame(lemma: str, rest: Tokens) -> tuple[Frame, Tokens] | None:
    """The frame with the most words, and what is left of the complement after them."""
    for size in range(min(4, len(rest)), -1, -1):
        if frame := FRAMES.get((lemma, *(token.word for token in rest[:size]))):
            return frame, rest[size:]
    return None
