"""The English words that decide what a sentence denies, and what it does not claim."""

from ...trees.dialects import set_of


def _verbs(text: str) -> frozenset[str]:
    """Add the regular forms. Those that are no words do no harm."""
    return frozenset(
        stem + ending
        for word in text.split()
        for stem in (word, word + word[-1], word.removesuffix("e"), f"{word[:-1]}i")
        for ending in ("", "s", "es", "ed", "ing")
    )


NOT = set_of("not n't nt")
NEGATIVE_ADVERBS = NOT | set_of("never hardly scarcely rarely seldom nowhere neither nor")
NEGATIVE_PRONOUNS = set_of("nobody nothing none noone no-one neither")
NEGATORS = NEGATIVE_ADVERBS | NEGATIVE_PRONOUNS | set_of("no without")
# After a negator, as in "not only" and "nothing but", these leave the clause positive.
UNDOING = set_of("only merely doubt matter wonder but except surprisingly least less fewer sooner")
# As in "by no means" and "to no one". "For no reason" denies nothing.
NEGATING_NOUNS = set_of("one means way point circumstances account case stage sense")

FUTURE = set_of("will 'll wo")
HEDGES = set_of(
    """allegedly reportedly supposedly purportedly reputedly apparently seemingly ostensibly
    presumably evidently arguably perhaps maybe possibly probably conceivably potentially hopefully
    ideally theoretically hypothetically according"""
)
# These hedge only a predicate. "Nearly ten people came" is a claim.
VERB_HEDGES = set_of("almost nearly virtually practically barely likely unlikely otherwise")
# As in "in her view".
VIEWPOINTS = set_of(
    """opinion view eyes mind imagination dream dreams nightmare fantasy theory principle legend
    myth story version account scenario telling estimation"""
)
CONDITIONS = set_of("if unless whether whenever wherever lest")
SUPPOSING = set_of("provided providing assuming supposing suppose depending barring permitting")
# Their clauses are facts in the past, and otherwise conditions or things to come.
TIMES = set_of("when once after while whilst as")
CAUSES = set_of("because since although though whereas")
PARTICIPLE_MARKS = set_of("after while whilst by despite since upon without although though")
# As in "accuse her of lying": the object is the one who lies.
OBJECT_MARKS = set_of("of from for into with against")
CONNECTIVES = set_of(
    """however so thus hence therefore moreover furthermore nevertheless nonetheless meanwhile
    consequently additionally besides yet anyway plus instead"""
)

SAYING = _verbs(
    """say said tell told add claim state report note write wrote written argue insist suggest
    explain announce declare allege assert maintain contend warn admit concede acknowledge recall
    reply answer respond ask shout cry whisper complain predict estimate testify observe comment
    remark continue conclude believe think thought feel felt suppose guess reckon suspect fear hope
    imagine assume expect seem appear hear heard understand understood read boast joke promise
    swear swore deny dream dreamt pretend speculate rumour rumor put"""
)
KNOWING = _verbs("know knew known realise realize regret discover notice forget forgot")
ACHIEVING = _verbs("manage happen continue keep kept force compel")
PROMISING = _verbs("promise vow threaten offer swear swore strike struck")
# Their objects need not exist.
SEEKING = _verbs(
    """look search seek sought want need require wish hope wait await ask call plan propose demand
    request order prefer imagine dream dreamt expect fear lack deny prevent avoid promise owe
    advertise envisage envision suggest recommend pretend resemble invent allege claim"""
)
# What follows them with "that" is their content, whatever the parser takes it for.
REPORTS = set_of(
    """claim claims rumour rumours rumor rumors idea belief notion theory suggestion suggestions
    allegation allegations accusation accusations fear fears hope hopes possibility chance risk
    assumption impression speculation myth lie suspicion reports assertion view"""
)
QUANTIFIERS = set_of(
    """any every each all no few neither those whatever whichever whoever what anyone anybody
    anything everyone everybody everything nobody nothing none"""
)
DEFINITE = set_of("the this that these")
# After these, a relative clause with no pronoun lacks no object: "the day she left".
CIRCUMSTANCES = set_of("time times day night year week month moment minute way reason place")
# After "by", these tell when, how or how much.
NO_AGENTS = set_of(
    """noon midnight dawn morning evening then now time end beginning start year century deadline
    monday tuesday wednesday thursday friday saturday sunday january february march july september
    october november december far % percent points votes margin means accident chance mistake"""
)
