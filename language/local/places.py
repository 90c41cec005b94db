"""Towns that share a name: "Perth, Scotland" is not Perth."""

from .tokens import Tokens, spell, words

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


def with_region(town: str, after: Tokens) -> str:
    """`after` holds the words that follow the town's name."""
    usual = _SHARED.get(town.lower().replace(".", ""))
    if usual is None or words(after[:1]) != [","]:
        return town
    size = next((i for i, t in enumerate(after[1:]) if not t.proper or t.date), len(after) - 1)
    region = spell(after[1 : size + 1])
    return f"{town}, {region}" if region and region.lower() not in usual else town
