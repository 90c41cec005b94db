"""The small words of English, by the part they play."""

from .words import word_set

ARTICLES = word_set("a an the")
POSSESSIVES = word_set("my our your his her their its")
VAGUE = word_set(
    "a an some any every each many most all both another other no several few such this that "
    "these those one"
)
DETERMINERS = ARTICLES | POSSESSIVES | VAGUE
SUBJECT_PRONOUNS = word_set("i we you he she it they there")
PRONOUNS = SUBJECT_PRONOUNS | word_set(
    "me us him her them this that these those myself yourself something anything everything "
    "nothing someone anyone everyone nobody somebody everybody here mine yours what who which"
)
PREPOSITIONS = word_set(
    "in at on to for from with by of about as into near since until till through during after "
    "before over under around between without within across behind outside inside via per like "
    "towards against off up down out"
)
CONJUNCTIONS = word_set("and but so because though although plus then or yet cause cuz whereas")
SUBORDINATORS = word_set(
    "when whenever while once if unless whether which who whom whose where that because how why"
)
MODALS = word_set("will shall can could would should might may must")
AUXILIARIES = MODALS | word_set("am is are was were has have had do does did")
ADVERBS = word_set(
    """really just also still actually currently now already always usually often sometimes
    finally recently officially definitely totally absolutely mostly mainly only even both all
    normally generally typically honestly basically literally truly quite so very ever since
    simply kinda especially originally previously formerly once first occasionally rarely
    regularly temporarily permanently severely seriously fully strongly much lately again
    somehow instantly
    immediately accidentally successfully eventually constantly primarily"""
)
BEFORE_A_VERB = ADVERBS | word_set("never no_longer almost nearly")
NOW = word_set(
    """now currently nowadays these_days right_now at_the_moment at_present for_now as_of_now
    from_now_on going_forward instead again still atm presently"""
)
CEASED = word_set("anymore any_more any_longer no_longer")
FUNCTION_WORDS = (
    DETERMINERS | PRONOUNS | PREPOSITIONS | CONJUNCTIONS | SUBORDINATORS | AUXILIARIES | ADVERBS
)


NEGATIONS = word_set("not no never cannot without neither nor")
STOP_WORDS = word_set(
    """a about above after again against all also am an and any are as at be because been before
    being below between both but by can cannot could did do does doing done down during each ever
    few for from further had has have having he her here hers herself him himself his how i if in
    into is it its itself just me might more most must my myself no nor not now of off on once
    only or other our ours ourselves out over own same shall she should so some such than that the
    their theirs them themselves then there these they this those through to too under until up us
    very was we were what when where which while who whom whose why will with would you your yours
    yourself yourselves"""
)
"""Words that no search looks for. Unlike `FUNCTION_WORDS`, none of them is ever a topic."""
