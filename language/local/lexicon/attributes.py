"""Nouns that name an attribute: their paraphrases, what they hold, and how many at a time."""

import re
from dataclasses import dataclass
from typing import Literal

from ....events.claims import Category
from ...english.calendar import WEEKDAY_NAMES
from ...english.words import word_set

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
# "My sister" is nearly always the same one from one message to the next; "my friend" is not.
IDENTIFYING = word_set("sister brother son daughter grandmother grandfather dog cat roommate")
HOUSEHOLD = word_set("house flat apartment wedding family baby kids children parents garden lease")
RHETORICAL = word_set(
    """thing problem issue point idea reason answer question key trick truth fact result part way
    difference catch downside upside news secret lesson message rest first second third last next
    one other latter former following step example error output solution formula probability
    advice suggestion concern worry challenge focus hope dream life world weather heart mind
    favourite memory moment progress prompt
    approach option benefit takeaway story feeling view sum value"""
)
PROJECT_WIDE = word_set(
    "deadline lead budget launch_date release_date start_date end_date tech_lead product_owner"
)
KINDS = word_set(
    "server service project host machine cluster node repo app team ticket backend site"
)
SYNONYMS = {
    "favorite": "favourite",
    "fav": "favourite",
    "fave": "favourite",
    "preferred": "favourite",
    "go-to": "favourite",
    "stand-up": "standup",
    "wi-fi": "wifi",
    "appt": "appointment",
    "apartment": "flat",
    "cell": "mobile",
    "prod": "production",
    "bday": "birthday",
    "pw": "password",
}
COMMON_NOUNS = word_set(
    """standup stand-up meeting call review retro demo launch release class lesson lecture exam
    appointment party dinner lunch breakfast wedding flight train bus shift practice rehearsal
    interview workshop conference session sync training office desk server app build parking
    storage wifi internet delivery pickup checkout yoga pilates club people kids life traffic"""
)
NOT_PLACES = word_set(
    """trouble love charge progress danger pain need shape order place touch line bed town person
    general fact time risk least stake full good bad great fire hold track sale way mess point
    fear hope denial peace harmony moment past present poverty luxury silence chaos squalor list
    mind heart store check grounds holiday vacation leave board forces hands tears sales money
    night nights pace scale speed pajamas pyjamas sweatpants jeans hoodies squad family"""
)
# Capitalised, but no one's name and no town.
PEOPLES = word_set(
    """american argentinian asian australian austrian belgian brazilian british canadian chilean
    chinese colombian cuban czech danish dutch egyptian english ethiopian european filipino finnish
    french german ghanaian greek hungarian indian indonesian iranian irish israeli italian jamaican
    japanese kenyan korean lebanese mexican moroccan nigerian norwegian pakistani peruvian polish
    portuguese romanian russian scottish spanish swedish swiss syrian thai turkish ukrainian
    vietnamese welsh african arab arabic hebrew latin jewish muslim catholic protestant hindu
    buddhist sikh mormon"""
)
NOT_TOWNS = word_set(
    """marketing sales engineering finance hr legal operations ops support product design research
    accounting accounts procurement qa security compliance management plan phase stage step level
    chapter section team room floor tier version"""
)
STREETS = word_set(
    "street st road rd avenue ave lane drive boulevard blvd crescent terrace close row court way"
)
WEEKDAYS = frozenset((*WEEKDAY_NAMES, "weekday"))
# Said with no "my", these are still the speaker's.
KIN = word_set(
    """mum mom mam dad grandma grandpa gran granny nan wife husband hubby son daughter sister sis
    brother boss landlord landlady girlfriend boyfriend gf bf partner"""
)
WORKPLACES = word_set(
    """company firm startup start-up agency bank hospital clinic school university college library
    museum bakery cafe café restaurant bar pub hotel shop store supermarket factory warehouse lab
    charity nonprofit council studio bookshop bookstore pharmacy garage brewery farm newspaper"""
)
COLOURS = word_set("black white grey gray red orange yellow green blue purple pink brown blonde")
CLUBS = word_set("club society choir committee board council union association league band")
DOSE_UNITS = word_set("mg mcg µg ml iu units milligrams micrograms")
OCCUPATIONS = word_set(
    """nurse doctor teacher engineer developer dev programmer designer manager lawyer solicitor
    chef cook baker barista waiter waitress bartender driver pilot plumber carpenter mechanic
    architect accountant analyst consultant researcher professor lecturer intern director
    ceo cto cfo vp editor paramedic midwife surgeon vet firefighter officer farmer cashier clerk
    assistant secretary translator interpreter recruiter banker trader auditor lead owner builder
    welder tailor butcher cleaner nanny soldier judge attorney agent producer salesman postdoc
    physio supervisor administrator admin coordinator operator inspector worker planner tester
    copywriter paralegal barber hairdresser courier surveyor actuary economist dentist chemist
    scientist photographer illustrator writer musician actor artist coach
    sommelier machinist conductor chaplain curator archivist gardener decorator optometrist
    radiographer statistician carer caregiver counsellor tutor marketer broker realtor
    journalist pharmacist receptionist florist specialist strategist librarian veterinarian
    beekeeper bookkeeper zookeeper shopkeeper housekeeper brewer roofer joiner painter potter
    locksmith blacksmith jeweller jeweler ranger lifeguard guard postman trucker dispatcher
    attendant steward server porter janitor caretaker instructor trainer principal headteacher dean
    founder cofounder co-founder freelancer contractor executive head president partner associate
    rep representative salesperson buyer underwriter adviser advisor barrister notary reporter
    author animator videographer filmmaker dancer singer composer dj hygienist nutritionist
    dietitian anaesthetist anesthetist practitioner medic detective diplomat landscaper arborist
    fisherman sailor sre pm apprentice trainee"""
)
OCCUPATION_ENDINGS = ("ologist", "ician", "therapist", "scientist", "iatrist", "physicist")
# Saying one of these ends the last one of its group.
CONDITIONS = {
    word: group
    for group, listing in {
        "diet": "vegan vegetarian veggie pescatarian pescetarian flexitarian omnivore keto paleo",
        "marital status": "single married engaged divorced widowed separated",
        "job": "retired unemployed",
    }.items()
    for word in listing.split()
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
