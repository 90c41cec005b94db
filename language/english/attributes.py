"""Nouns that name an attribute: their paraphrases, what they hold, and how many at a time."""

import re
from dataclasses import dataclass
from typing import Literal

from ...events.claims import Category

Holds = Literal["person", "amount", "date", "place", "thing", "state"]
# Attributes are separated by white space, paraphrases by bars. The first names the slot.
_ONE: dict[tuple[Holds, Category], str] = {
    ("person", "person"): """manager|boss|supervisor|line_manager landlord|landlady
        partner|girlfriend|boyfriend|fiancé|fiancée|fiance|fiancee|gf|bf|wife|husband|spouse|hubby
        mother|mom|mum|mam father|dad doctor|gp|physician|family_doctor|primary_care_doctor dentist
        therapist|counsellor|counselor vet|veterinarian lawyer|solicitor|attorney accountant
        hairdresser|barber|stylist trainer|personal_trainer coach teacher|tutor|instructor mentor
        advisor|adviser physio|physiotherapist nanny|babysitter|childminder cleaner mechanic
        plumber electrician optician pediatrician|paediatrician emergency_contact best_friend
        psychiatrist cardiologist dermatologist surgeon midwife chiropractor
        realtor|estate_agent""",
    ("person", "project"): """lead|leader|head owner contact|point_of_contact|contact_person
        ceo|chief_executive cto cfo coo director chair|chairman|chairwoman|chairperson president
        treasurer secretary captain maintainer reviewer approver sponsor organiser|organizer
        coordinator architect designer tech_lead|technical_lead product_owner product_manager|pm
        scrum_master account_manager on-call|oncall|on-call_engineer assignee principal""",
    ("place", "person"): """home|city|home_city|residence|home_base
        address|home_address|street_address|mailing_address hometown|home_town|birthplace""",
    ("place", "project"): "location|venue|room|place|site headquarters|hq host|region",
    ("amount", "person"): """age weight height rent salary|pay|wage|income mortgage
        phone_number|mobile_number|mobile_phone_number|cell_number|telephone_number
        dose|dosage shoe_size
        personal_best|pb|personal_record|personal_best_time|best_time blood_pressure commute
        postcode|zip_code|postal_code|zip allowance gpa handicap rating
        cholesterol a1c""",
    (
        "amount",
        "project",
    ): """budget price|cost|fee number|no code|passcode|pin port version
        limit|cap rate_limit timeout quota threshold rate size count total balance score capacity
        headcount spot|space extension valuation revenue discount duration
        target quote estimate deposit bill premium payment mileage retention interval seat gate
        floor percentage ratio""",
    ("date", "person"): "birthday|date_of_birth|birth_date anniversary bedtime",
    ("date", "project"): """deadline|due_date|cutoff|cut-off date|day time launch_date release_date
        start_date end_date delivery_date go-live_date expiry_date|expiration_date eta schedule""",
    ("thing", "person"): """name|full_name surname|last_name|family_name nickname pronouns
        employer|company|workplace job|job_title|title|role|position|occupation|profession
        email|email_address|e-mail car|vehicle phone|mobile|smartphone laptop bike|bicycle
        bank gym school|university|college|uni major timezone|time_zone blood_type|blood_group
        username|handle|user_name nationality diet pharmacy
        insurer|insurance_provider|insurance|insurance_company
        native_language|first_language|mother_tongue licence_plate|license_plate|number_plate""",
    ("thing", "preference"): """editor|ide|text_editor|code_editor browser|web_browser shell
        operating_system|os theme font colour|color flavour|flavor film|movie food|dish|meal
        show|tv_show|series sport band song|track book|novel author|writer drink|beverage
        restaurant game genre season animal order""",
    ("thing", "project"): """password|passphrase url|link|website domain database|db framework
        provider|supplier|vendor|carrier repo|repository branch codename|code_name format brand
        model platform tier ci_service|ci issue_tracker|tracker cloud|cloud_provider
        currency language licence|license id""",
    ("state", "project"): "status|state|stage|phase priority severity",
}
_MANY: dict[tuple[Holds, Category], str] = {
    ("person", "person"): """friend|buddy|pal|mate colleague|coworker|co-worker|teammate
        neighbour|neighbor cousin aunt uncle niece nephew sister|sis brother sibling son daughter
        child|kid grandmother|grandma|gran|granny|nan grandfather|grandpa grandson granddaughter ex
        roommate|flatmate|housemate student client customer patient member guest""",
    ("thing", "person"): "pet dog cat puppy kitten rabbit horse allergy medication skill",
    ("thing", "preference"): "hobby|pastime interest passion",
    ("thing", "project"): "goal|aim plan task project feature requirement bug risk",
}
SAME, PARAPHRASE = 2, 1
_NAMING = {"name", "title"}


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    holds: Holds
    category: Category
    many: bool


def _index() -> dict[str, Attribute]:
    index: dict[str, Attribute] = {}
    for many, table in ((False, _ONE), (True, _MANY)):
        for (holds, category), listing in table.items():
            for entry in listing.split():
                names = entry.replace("_", " ").split("|")
                index |= dict.fromkeys(names, Attribute(names[0], holds, category, many))
    return index


ATTRIBUTES = _index()


def words_in(name: str) -> list[str]:
    """Of `jobTitle`, `job_title` and `Job title` alike."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def likeness(attribute: str, name: str) -> int:
    """`SAME`, `PARAPHRASE`, or 0."""
    spoken, written = (" ".join(words_in(each)) for each in (attribute, name))
    if spoken == written:
        return SAME
    known = ATTRIBUTES.get(written)
    return PARAPHRASE if known and known == ATTRIBUTES.get(spoken) else 0


def holds_its_name(field: str, owner: str) -> bool:
    """`name`, `full_name` and a company's `company_name` do; `manager_name` does not."""
    *first, last = words_in(field) or [""]
    return last in _NAMING and first in ([], ["full"], ["display"], words_in(owner))
