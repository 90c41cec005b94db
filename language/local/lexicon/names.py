"""Names that the grammar knows: rival products, firms, cars, and towns that share a name."""

from ...english.words import word_set
from ..tokens import Tokens, spell, words

_RIVALS = {
    "editor": """vim neovim nvim emacs vscode vs_code visual_studio sublime helix zed intellij
        pycharm webstorm cursor nano atom""",
    "browser": "firefox chrome safari edge brave opera vivaldi arc",
    "operating system": """linux windows macos ubuntu debian fedora arch nixos alpine centos rhel
        freebsd""",
    "shell": "bash zsh fish_shell powershell nushell",
    "phone": "iphone android pixel galaxy samsung oneplus fairphone",
    "laptop": "macbook thinkpad chromebook xps zenbook dell",
    "database": "postgres postgresql mysql mariadb sqlite mongodb mongo dynamodb cassandra oracle",
    "cloud": "aws azure gcp google_cloud heroku hetzner digitalocean vercel netlify fly.io linode",
    "issue tracker": "jira linear trello asana youtrack clickup basecamp",
    "chat app": "slack microsoft_teams ms_teams teams mattermost zulip",
    "video app": "zoom google_meet webex skype jitsi",
    "notes app": "notion obsidian evernote onenote logseq roam joplin apple_notes",
    "music service": "spotify apple_music tidal deezer youtube_music qobuz",
    "password manager": "1password lastpass bitwarden keepass dashlane",
    "ci service": "jenkins circleci github_actions gitlab_ci travis buildkite teamcity",
    "code host": "github gitlab bitbucket codeberg",
    "package manager": "npm yarn pnpm bun",
    "python packager": "pip poetry pipenv uv conda",
    "web framework": "react vue angular svelte",
    "web server": "nginx apache caddy traefik",
    "design tool": "figma penpot adobe_xd",
    "mail service": "gmail outlook fastmail protonmail proton_mail",
    "carrier": "verizon t-mobile at&t vodafone o2 ee giffgaff telstra mint_mobile",
    "indentation": "tabs spaces",
    "theme": "dark_mode light_mode dark_theme light_theme",
    "units": "metric imperial metric_units imperial_units celsius fahrenheit",
}
_KINDS = {product: kind for kind, listing in _RIVALS.items() for product in word_set(listing)}
_EDITIONS = word_set("pro air max mini plus ultra text code linux server edition lts")
DEVICES = word_set("phone laptop")
# One joins these as a user far more often than as staff.
NETWORKS = word_set(
    """strava instagram facebook twitter tiktok reddit linkedin mastodon bluesky threads tinder
    hinge bumble duolingo goodreads twitch youtube whatsapp telegram signal discord costco"""
)
FIRMS = word_set(
    """ltd inc llc plc gmbh corp group bank labs systems technologies consulting accenture adobe
    airbnb airbus amazon apple barclays bcg boeing bosch capgemini cisco citi dell deloitte dyson ey
    facebook goldman google hsbc ibm infosys intel jpmorgan kpmg mckinsey meta microsoft netflix
    nvidia oracle pfizer pwc salesforce sap shopify siemens spotify stripe tesco uber unilever"""
)
_CAR_MAKES = word_set(
    """toyota honda ford volvo skoda škoda kia hyundai mazda nissan subaru tesla bmw audi vw
    volkswagen mercedes peugeot renault fiat citroen citroën chevy chevrolet jeep lexus vauxhall
    opel dacia suzuki mitsubishi porsche saab polestar rivian dodge"""
)
_MODELS = {
    "toyota": "corolla camry prius yaris rav4 aygo highlander tacoma sienna",
    "honda": "civic accord cr-v hr-v jazz fit odyssey pilot",
    "ford": "fiesta focus mustang f-150 escape explorer puma kuga ranger",
    "vw volkswagen": "golf polo passat jetta tiguan id.3 id.4",
    "skoda škoda": "octavia fabia superb kodiaq enyaq",
    "subaru": "outback forester impreza crosstrek legacy wrx",
    "hyundai": "ioniq ioniq_5 kona tucson elantra santa_fe i10 i30",
    "kia": "sportage niro sorento soul ceed picanto ev6",
    "nissan": "qashqai micra leaf juke altima rogue",
    "mazda": "miata mx-5 cx-5 cx-30",
    "tesla": "model_3 model_y model_s model_x",
    "volvo": "xc40 xc60 xc90 v60 v70",
    "bmw": "1_series 3_series 5_series x1 x3 x5 i3",
    "audi": "a1 a3 a4 a6 q3 q5",
    "renault": "clio megane captur zoe",
    "vauxhall opel": "corsa astra mokka",
    "peugeot": "208 308 2008 3008",
    "fiat": "500 panda punto",
    "jeep": "wrangler cherokee grand_cherokee compass",
    "chevy chevrolet": "silverado malibu equinox bolt",
}
_MODELS_BY_MAKE = {
    make: sorted(word_set(models)) for makes, models in _MODELS.items() for make in makes.split()
}
CARS = _CAR_MAKES | word_set(
    """corolla camry prius yaris rav4 civic accord cr-v fiesta mustang f-150 passat jetta octavia
    fabia outback forester impreza ioniq sportage qashqai micra clio corsa astra miata"""
)
# Each name with the regions in which its bare form is taken to lie, if there are any. Elsewhere
# the region is left out of a value, so that "I no longer live in Lyon" finds "Lyon, France".
_ENGLAND = "england|uk|u.k.|britain"
_LISTING = f"""
    london={_ENGLAND} birmingham={_ENGLAND} manchester={_ENGLAND} cambridge={_ENGLAND}
    oxford={_ENGLAND} bristol={_ENGLAND} york={_ENGLAND} plymouth={_ENGLAND} durham={_ENGLAND}
    brighton={_ENGLAND} newcastle={_ENGLAND} liverpool={_ENGLAND} reading={_ENGLAND}
    bath={_ENGLAND} dover={_ENGLAND} exeter={_ENGLAND} portsmouth={_ENGLAND}
    paris=france rome=italy naples=italy venice=italy florence=italy milan=italy athens=greece
    dublin=ireland berlin=germany hamburg=germany vienna=austria moscow=russia lima=peru
    st_petersburg=russia odessa=ukraine cairo=egypt alexandria=egypt lisbon=portugal
    valencia=spain toledo=spain barcelona=spain santiago=chile guadalajara=mexico
    hyderabad=india lagos=nigeria tripoli=libya wellington=new_zealand glasgow=scotland|uk
    aberdeen=scotland|uk perth=australia melbourne=australia sydney=australia
    vancouver=canada|bc|british_columbia halifax=canada|nova_scotia portland=oregon|or
    boston=massachusetts|ma miami=florida|fl austin=texas|tx san_jose=california|ca
    las_vegas=nevada|nv memphis=tennessee|tn cleveland=ohio|oh columbus=ohio|oh
    albany= arlington= ashland= auburn= augusta= aurora= bangor= bloomington= burlington=
    charleston= clinton= columbia= concord= cordoba= córdoba= fairfield= fayetteville= franklin=
    georgetown= glendale= greenville= hamilton= jackson= jacksonville= kansas_city= kingston=
    lafayette= lancaster= lebanon= leon= león= lexington= lincoln= madison= merida= mérida=
    newport= pasadena= richmond= rochester= salem= santa_cruz= springfield= victoria= washington=
    waterloo= wilmington= windsor= worcester="""
_SHARED = {
    town: frozenset(regions.split("|"))
    for town, _, regions in (entry.replace("_", " ").partition("=") for entry in _LISTING.split())
}


def product_kind(name: str) -> str:
    """The group of rivals that a product is in, or the empty string. "Pixel art" is in none."""
    said = name.lower().split(" ")
    for size in (2, 1):
        model = all(word in _EDITIONS or not word.isalpha() for word in said[size:])
        if model and (kind := _KINDS.get(" ".join(said[:size]))):
            return kind
    return ""


def models_of(make: str) -> list[str]:
    """A car is filed by its model, so who sells "the Ford" sells whichever Ford that was."""
    return _MODELS_BY_MAKE.get(make.lower(), [])


def car_model(name: str) -> str:
    """Who drives a Ford Focus sells "the Focus"."""
    said = name.split(" ")
    makes = [index for index, word in enumerate(said[:-1]) if word.lower() in _CAR_MAKES]
    model = " ".join(said[makes[0] + 1 :]) if makes else name
    return model if model[1:] else name


def with_region(town: str, after: Tokens) -> str:
    """`after` holds the words that follow the town's name."""
    usual = _SHARED.get(town.lower().replace(".", ""))
    if usual is None or words(after[:1]) != [","]:
        return town
    size = next((i for i, t in enumerate(after[1:]) if not t.proper or t.date), len(after) - 1)
    region = spell(after[1 : size + 1])
    return f"{town}, {region}" if region and region.lower() not in usual else town
