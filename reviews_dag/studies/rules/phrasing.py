"""A rule's condition in plain words. Rare tags keep the parser's own label."""

from reviews_dag.studies.rules.patterns import Condition

_PARTS_OF_SPEECH = {
    "NN": "a singular noun",
    "NNS": "a plural noun",
    "NNP": "a name",
    "NNPS": "a plural name",
    "JJ": "an adjective",
    "JJR": "a comparative",
    "JJS": "a superlative",
    "RB": "an adverb",
    "VB": "an infinitive",
    "VBD": "a past-tense verb",
    "VBG": "an -ing form",
    "VBN": "a past participle",
    "VBP": "a present-tense verb",
    "VBZ": "a third-person verb",
    "MD": "a modal verb",
    "DT": "a determiner",
    "IN": "a preposition",
    "CC": "a conjunction",
    "CD": "a number",
    "PRP": "a pronoun",
    "PRP$": "a possessive",
    "TO": "“to”",
    ".": "a sentence's end",
    ",": "a comma",
}
_DEPENDENTS = {
    "nsubj": "subject",
    "nsubjpass": "passive subject",
    "dobj": "object",
    "pobj": "prepositional object",
    "amod": "describing adjective",
    "advmod": "describing adverb",
    "acomp": "predicate adjective",
    "attr": "predicate noun",
    "compound": "first part",
    "conj": "list partner",
    "cc": "conjunction",
    "det": "determiner",
    "poss": "owner",
    "prep": "preposition",
    "neg": "negation",
    "aux": "auxiliary",
    "punct": "punctuation",
    "relcl": "relative clause",
}


def in_words(condition: Condition) -> str:
    """Such as: a plural noun right after “the”."""
    token, other = _tag(condition.tag), _tag(condition.other_tag)
    if condition.relation is None:
        return token
    verb, label, *side = condition.relation.split()
    if label.isdigit():
        return f"{token} {'right' if label == '1' else f'{label} words'} {side[0]} {other}"
    block, _, name = label.partition(":")
    if block == "coref":
        return f"{token} {'that refers to' if verb == 'is' else 'referred to by'} {other}"
    role = _DEPENDENTS.get(name, f"“{name}” dependent") if block == "dep" else name
    return f"{token} as {role} of {other}" if verb == "is" else f"{token} with {other} as {role}"


def _tag(tag: str | None) -> str:
    if tag is None:
        return "any word"
    kind, _, value = tag.partition("=")
    if kind == "pos":
        return _PARTS_OF_SPEECH.get(value, f"a word tagged {value}")
    if kind == "synset":
        return f"a word meaning “{value.rsplit('.', 2)[0].replace('_', ' ')}”"
    return f"“{value}”"
