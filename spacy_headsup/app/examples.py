"""Patterns to start from, each with what it finds in plain words."""

SAMPLE = (
    "The old ferry left the harbour before dawn. The captain, who had seen many storms, said that "
    "the sea was calm. Nobody believed him, but the ropes were loosened by two young sailors."
)

_BE = "/^(?i:am|is|are|was|were|be|been|being)$/"
# The first pattern is for English trees, and the second for those of the other languages.
EXAMPLES: dict[str, tuple[str | None, str | None]] = {
    "Noun phrases": ("NP", "NP"),
    "… with an adjective": ("NP < /^JJ/", "NP < ADJ|ADJP"),
    "… with a prepositional phrase": ("NP < PP", "NP < PP"),
    "Subjects": ("NP-SBJ", "NP-SBJ"),
    "Objects": ("NP-OBJ", "NP-OBJ"),
    "Subordinate clauses": ("SBAR", "S-REL|S-CMP|S-ADV"),
    "Relative clauses": ("SBAR > NP < WHNP|WHADVP|WHPP", "S-REL"),
    "Passives": (f"VP < (/^VB/ < {_BE}) < (VP < VBN)", None),
    "Questions": ("SBARQ | SQ !> SBARQ", None),
    "Coordinations": ("__ < CC", "__ < CCONJ"),
    "Phrases that begin with “by”": ('PP <<, i@"by"', None),
    "Verbs": ("/^VB/", "VERB"),
}
