"""The few lists of words that no source has. Spaces part their items."""

# The sources list these as words of a company's name, and not as legal forms.
MORE_LEGAL_FORMS = (
    ["corporation", "corp", "corpn"],
    ["company", "co", "coy"],
    ["proprietary", "pty"],
    ["private limited", "pvt ltd", "pte ltd", "pvt limited", "pte limited"],
)
# Other ordinary words, and other forms of two letters, end too many names of other things.
SURE_LEGAL_FORMS = set(
    "limited incorporated corporation corp company co inc ltd llc plc proprietary "  # noqa: SIM905
    "gmbh llp pty sas ab ag ao bv kg kk lp nv oy pt sa".split()
)
# Short forms that come first where they are used.
LEGAL_OPENINGS = (
    "ooo oao zao pao ao jsc ojsc cjsc pjsc llc tov pt uab sia srl sarl ооо оао зао пао ао тов"
)

GENERIC = (
    "group holding holdings international global worldwide enterprises industries brands "
    "associates partners companies com se as spa brothers bros sons"
)
TITLES = (
    "mr mrs ms miss mx dr prof professor sir dame lord lady rev reverend hon president senator "
    "capt captain col colonel gen sheikh shaikh haji herr frau mme esq phd md"
)
STATE = (
    "republic kingdom federation federal federative federated state states united union peoples "
    "democratic socialist islamic arab commonwealth principality sultanate duchy grand "
    "confederation independent plurinational oriental hashemite bolivarian cooperative"
)
SIGNS_IN_WORDS = (
    ["+", "plus", "positive"],
    ["⊖", "minus", "negative"],
    ["$", "dollar"],
    ["#", "sharp"],
    ["%", "percent"],
    ["and", "n"],
    ["versus", "vs"],
)
