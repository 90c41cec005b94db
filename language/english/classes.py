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
TITLES = word_set("mr mrs ms mx dr prof mr. mrs. ms. mx. dr. prof.")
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
FILLERS = word_set(
    """btw lol lmao haha hahaha hehe tbh fyi imo by_the_way as_you_know as_i_said like_i_said
    as_i_mentioned for_the_record actually honestly anyway anyways though tho officially
    unfortunately sadly thankfully of_course obviously after_all in_fact yay ugh omg finally"""
)
NOW = word_set(
    """now currently nowadays these_days right_now at_the_moment at_present for_now as_of_now
    from_now_on going_forward instead again still atm presently"""
)
ALSO = word_set("also too as_well additionally on_the_side in_addition")
CEASED = word_set("anymore any_more any_longer no_longer")
OPENERS = FILLERS | word_set(
    """oh ah aw aww ok okay well so and but yes yeah yep yup no nope nah hey hi hello um uh hmm
    wow oops whoops sorry wait right plus then please correction update quick_update news
    note_to_self sorry_about_that sorry_for_that sorry_for_the_confusion sorry_for_the_delay
    big_news good_news bad_news heads_up fun_fact note note_that remember remember_that reminder
    ps p.s just_so_you_know i_mean i_meant turns_out it_turns_out_that scratch_that my_bad
    guess_what do_not_forget do_not_forget_that keep_in_mind_that for_context besides however
    speaking_of_which in_case_you_forgot just_a_reminder to_be_clear to_clarify
    for_reference important edit nb nvm never_mind typo my_mistake argh hah yo omg ooh oof
    phew welp alright yep heya life_update small_update big_update lil_update little_update
    change_of_plans change_of_plan newsflash please_note please_note_that make_a_note
    because although cause cuz yet meanwhile basically personally cool nice great thanks"""
)
DESCRIPTIONS = word_set(
    """good great bad nice fine cool awesome amazing wonderful fantastic terrible awful lovely
    best worst better worse new old big small huge tiny high low long short late early tight
    hard easy tough soft hot cold warm sick ill well busy free away back here there gone done
    over ready open closed full empty dead alive broken wrong right sure safe slow fast quick
    loud quiet kind mean rude sweet cute fun funny happy sad mad angry glad proud tired smart
    strict weak strong cheap expensive clean dirty key vital crucial clear unclear unknown true
    false real fake simple complex super too very so really pretty quite rather more less most
    such same different similar important perfect excellent brilliant decent absent present
    urgent stuck lost fair unfair firm solid secure stable insane weird odd strange young rich
    poor calm special unique rare common normal okay ok alright secret private public due close
    far soon home pregnant asleep awake upset fit tall steep blank intense huge enough worth
    patient silent chill dumb useless superb lame harsh correct incorrect accurate outdated
    rough wild hectic
    essential grumpy lazy crazy angry lovely friendly picky tricky messy noisy nasty scary silly
    moody cranky bossy nosy chatty dodgy flaky sleepy hungry healthy pricey costly tidy heavy ugly
    dull bright dark mild super stellar legendary toxic chaotic drunk sore stiff tense remote
    offline online invalid valid optional mandatory final temporary permanent everywhere"""
)
SMALL_TALK = word_set(
    """thanks thank thx ty cheers congrats congratulations welcome bye goodbye morning afternoon
    evening night day days today tonight tomorrow later soon time times week weekend while talk
    talking chat chatting see seeing hear hearing know let help helps helped helpful else thing
    things stuff lot lots bit way ping pong keepalive heartbeat heartbeat_ok test testing ack noop
    no_reply status check go going goes went gone get got getting come coming take care keep make
    makes made sense sound sounds look looks looking forward feel feels feeling mean means agree
    agreed appreciate appreciated understood understand noted gotcha problem worries worry
    course exactly indeed totally luck hope love loved like liked enjoy doing been being be
    say said saying tell ask asking share sharing support words idea point question questions
    man dude mate friend buddy folks guys everyone team thumbs k kk np yw brb ttyl gn gm afk
    hiya howdy yo sup heya woah whoa yikes huh meh hm mhm mm ha heh phew alrighty nvm mind never
    not judge wait need needs anytime pleasure assist assistance continue proceed try catch
    sec second minute moment hang hold works work nope lovely interesting exciting excited
    inspiring incredible beautiful gorgeous impressive grateful thankful lucky stoked thrilled
    hilarious lifesaver star legend gotta run grab grabbing lunch
    standing standby idle alive online ready nominal systems messages updates update report
    processing working checking typing keyboard ignore disregard ditto likewise kindly
    acknowledged confirmed copy roger cheerio ta gonna heading bed glad answer anyway
    session resumed started ended connected reconnected connection shortly asap
    think thought remember mention mentioned pretty bad plan deal fair true story
    next last one what how why much many more than 's am rest sleep reply message received
    gracias hola adiós merci bonjour salut danke hallo tschüss ciao grazie obrigado obrigada
    vale ja nein oui non sí buenos buenas días noches muchas beaucoup guten morgen vielen dank
    спасибо привет пока да нет 你好 谢谢 好的 再见 哈哈 好 嗯 早上好 对了 こんにちは ありがとう
    ありがとうございます はい おはよう 안녕하세요 감사합니다"""
)
FUNCTION_WORDS = (
    DETERMINERS | PRONOUNS | PREPOSITIONS | CONJUNCTIONS | SUBORDINATORS | AUXILIARIES | ADVERBS
)
LIGHT_WORDS = FUNCTION_WORDS | OPENERS | NOW | ALSO | DESCRIPTIONS | SMALL_TALK


QUESTION_WORDS = word_set("what who where when why how which whose")
HEDGES = word_set(
    """maybe perhaps probably possibly presumably supposedly allegedly apparently likely unlikely
    wish_i wish_we hope_i hope_we guess_i guess_my think_i think_my hopefully
    i_think i_guess i_suppose i_believe i_reckon i_assume i_suspect i_bet i_imagine i_doubt i_wish
    i_hope we_hope i_wonder wondering i_thought do_not_think not_sure pretty_sure not_certain unsure
    am_guessing my_guess thinking_i thinking_we thinking_of thinking_about considering toying_with
    tempted_to rumour rumor rumoured rumored i_heard i_hear seems seem seemed sounds_like looks_like
    it_appears whether iirc afaik just_kidding kidding jk joking someday or_something"""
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
