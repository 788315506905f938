"""Ordinary English words that are well known as proper names too.

A list that gives every entry a capital doesn't show whether "Shell" and "Fever" are names or common
nouns. These sets tell. They are model-written, and hold software, companies, brands, people and
places. Words that lists of symptoms, trades or skills are likely to mean in their ordinary sense
are left out.
"""

from ..pipeline.word_sets import word_set

ALSO_VERBS = word_set(
    """
    access affirm amplify anchor babel beam bill blend block bob bolt boost boot bootstrap bounce
    box brave bridge bumble bury carol chase cheer chime chip chuck compass compose crest cruise
    dart dash dawn delight dial discover dodge drew drive drop echo eclipse edge engage escape
    excel explore express fetch flash flex flow flutter focus ford forge frank fuse glue go grab
    grant grunt guess gulp harness hatch helm hinge hoover hope hunt ignite impress indeed jam jest
    keep lean leap lever link loom lush make march mark marshal match meet mint nest nick notch pat
    peak pierce pioneer pitch pledge prompt puppet rally ram ramp ray react reason relay remix
    render resolve ring ripple rob rocket root rose rust sail salt scheme scratch sentry shell
    shift shout signal sketch slack snap spark spring sprint square stack staple steam storm stream
    stripe sue surface swing switch target thread tide toast total trump twitch uplift vault wade
    wave will wing wish yarn yelp zoom
    """
)

OTHERS = word_set(
    """
    accord acrobat adobe airflow alphabet amazon amber android angular apache apex apple apricot
    arch archer armor arrow asana atlas atom audacity aurora autumn avalanche azure bamboo bash
    basic basil bath beats beetle berry bishop blackberry blackboard blender blizzard boots boulder
    brook brooks brown buffalo buffer bush cadence camel canon canvas carnival carter caterpillar
    celery chad chef cherry chevron china chrome citizen civic clay cliff cobra cocoa cola comet
    concord confluence constellation consul continental converse cooper coral cork corona crystal
    cucumber cypress daisy dean delta derby diesel discord docker dominion domino dove dynamics
    eagle earl elastic electron element elixir elm ember endeavor enterprise envoy epic equinox
    essence explorer falcon fedora fern fiat fidelity fiesta firefly flask flint forms fortune
    fossil foundry fox frontier fusion galaxy gap gates gateway gem genesis gimp ginger git glacier
    golf grace granite graphite gray green groovy guardian guy hazel heather hive holly honey
    horizon impala independent intel intuit ivy jack jade jaguar jasmine java jay jersey jetty jobs
    jumbo keynote kindle king lambda lance liberty lily lime lisp lotus lucid lynx mango maple
    marathon marina mars marvel maven medium mercurial mercury meta meteor metro micron mini mirror
    mocha monday monster mosaic mustang neon next nice node nomad notion nova numbers oasis
    observer octave olive omega opera oracle orange outlook pages pandas pandora paramount pascal
    patriot pearl peloton penguin penny phoenix pig pillow pixel plaid polo postman premiere presto
    prime prism progressive prophet providence prudential puma puppeteer python quest quicken
    racket rails raven realm redshift reed rich robin rogue rover ruby safari sage sandy sass
    savannah seat sharp sierra sky slate slides smart smith snowflake solidity sonar spectrum
    sphinx staples stone subway summer sun superset swagger swift tableau tailwind teams tesla
    thunderbird times tinder titan tomcat tornado triumph turkey twitter uber unity universal
    unreal vagrant vanguard vertex victor violet virgin visa vogue walker warren waters wells
    whirlpool white willow windows wise wolf wood woods word workday yahoo young zenith zookeeper
    """
)

WORD_NAMES = ALSO_VERBS | OTHERS
