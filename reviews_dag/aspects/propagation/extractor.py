"""Double Propagation as an extractor."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from reviews_dag.aspects.baseline import SentenceReader, VocabularyExtractor
from reviews_dag.aspects.categories import MISCELLANEOUS
from reviews_dag.aspects.extraction import Extraction
from reviews_dag.aspects.findings import ExtractionBuilder, Mention, Opinion
from reviews_dag.aspects.lexicon import opinion_scores, vague_nouns
from reviews_dag.aspects.propagation.learning import Propagated
from reviews_dag.aspects.propagation.links import Links, Noun, parse_links
from reviews_dag.aspects.sentences import split_sentences
from reviews_dag.aspects.terms import WORD, word_key
from reviews_dag.aspects.vocabulary import Vocabulary, seed_vocabulary
from reviews_dag.domains import Domain
from reviews_dag.hashing import fingerprint
from reviews_dag.language_tools.locations import installed_tools


@dataclass(frozen=True)
class PropagationExtractor:
    """Finds the learnt targets, and any noun that a known opinion describes.

    Categories and contexts, which the method does not give, come from the seed vocabulary.

    PropagationExtractor(propagate_texts(texts, "hotels")).extract(texts, "hotels")
    """

    learnt: Propagated

    @property
    def fingerprint(self) -> str:
        return fingerprint(
            sorted(self._heads()),
            self.learnt.opinions,
            Path(__file__).parent,
            installed_tools()["parser"],
            VocabularyExtractor().fingerprint,
        )

    def extract(self, texts: Sequence[str], domain: Domain) -> Extraction:
        vocabulary = seed_vocabulary(domain)
        contexts = SentenceReader(Vocabulary(tuple(vocabulary.of_kind("context"))))
        scores = {**opinion_scores(), **self.learnt.opinions}
        heads, vague = self._heads(), vague_nouns(domain)
        places = [
            (text_index, sentence_index, span)
            for text_index, text in enumerate(texts)
            for sentence_index, span in enumerate(split_sentences(text))
        ]
        sentences = [texts[index][start:end] for index, _, (start, end) in places]
        builder = ExtractionBuilder(texts)
        for place, sentence, links in zip(places, sentences, parse_links(sentences), strict=True):
            opinions = {
                modifier.start: Opinion(modifier.start, modifier.end, modifier.sign * score)
                for modifier in links.modifiers
                if (score := scores.get(modifier.word))
            }
            mentions = contexts.read(sentence)[1]
            for noun, opinion in _opinions_of_nouns(links, opinions):
                key = word_key(noun.head)
                if key in heads or (opinion and key not in vague):
                    aspect = vocabulary.aspect_of(noun.phrase)
                    category = aspect.category if aspect else MISCELLANEOUS
                    mentions.append(Mention("aspect", category, noun.start, noun.end, opinion))
            builder.add(*place, opinions.values(), mentions)
        return builder.finish()

    def _heads(self) -> set[str]:
        return {word_key(word) for term in self.learnt.targets for word in WORD.findall(term)[-1:]}


def _opinions_of_nouns(
    links: Links, opinions: Mapping[int, Opinion]
) -> Iterator[tuple[Noun, Opinion | None]]:
    """A noun without an opinion of its own shares that of the noun it is conjoined with."""
    own: dict[Noun, list[Opinion]] = {noun: [] for noun in links.nouns}
    for modifier, noun in links.describes:
        if modifier.start in opinions:
            own[noun].append(opinions[modifier.start])
    for first, second in links.joined_nouns:
        own[second] = own[second] or own[first]
    for noun, found in own.items():
        yield from ((noun, opinion) for opinion in found)
        if not found:
            yield noun, None
