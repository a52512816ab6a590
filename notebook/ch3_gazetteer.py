# %% [markdown]
# ## 3. A gazetteer from Wikipedia
#
# A *gazetteer* is a list of known names. It can tell a model about names that the training set
# never mentions. Wikipedia's authors have in effect written one for us: whenever they mention
# something that has an article, they link to it. In `<a href="Mustafa%20Kemal">Ataturk</a>` the
# target is a formal title, and the **anchor text**, *Ataturk*, is what people really write. So we
# collect the anchor text of every interwiki link (from one article to another) and every title.
#
# ### Finding the links
#
# One regular expression finds them. `(?!...)` means "not followed by", and the one group in plain
# brackets is what `findall` returns.

# %%
from ch1_setup import DOWNLOAD_DIR, WIKI_DIR, WORKERS, Path, sources
from ch2_data import example, valid
from nerlab.corpus.types import sentences_of
from nerlab.gazetteer.links import LINK

# %%
print(LINK.findall('<a href="Peru">Peruvian</a> <a href="tea">tea</a> <a href="#Notes">below</a>'))

# %% [markdown]
# It passes over the last link, which leads to no other article.
#
# ### Reading the pages
#
# Pages are read one at a time, as WikiExtractor's JSON or `<doc>` files, or as HTML, which
# BeautifulSoup parses. If you have none, 20,000 are made from a public archive, in a few minutes.

# %% tags=["plumbing"]
from nerlab.assignment.output import results, say, show
from nerlab.gazetteer.pages import read_pages
from nerlab.resources.page_files import page_files
from nerlab.resources.wiki_source import find_pages

# %%
from nerlab.gazetteer.harvest import count_links, count_phrases

# %%
own_pages = [WIKI_DIR, Path(f"{WIKI_DIR}.zip"), Path("wiki_pages.zip")]
sources["pages"] = find_pages(own_pages, DOWNLOAD_DIR, WORKERS)
page_count, phrase_counts = count_phrases(page_files(sources["pages"]))
link_count = count_links(page_count, phrase_counts, sources["pages"])
say(f"{page_count:,} pages hold {link_count:,} links and {len(phrase_counts):,} distinct phrases.")

# %% [markdown]
# ### The size of the gazetteer
#
# Wikipedia also links *football*, *1998* and a novel called *It*, none of which helps us. Named
# rules drop such phrases. The last rule lets the pages vote: *Tomb* has a capital only because it
# began a sentence, and the proof is that *tomb* is linked more often.

# %%
from nerlab.gazetteer.rules import sift_phrases

# %%
import pandas as pd

gazetteer_names, dropped_by_rule = sift_phrases(phrase_counts)
rule_table = pd.DataFrame(
    [
        (rule, len(phrases), max(sorted(phrases), key=phrase_counts.get, default=None))
        for rule, phrases in dropped_by_rule.items()
    ],
    columns=["rule", "phrases_removed", "most_linked"],
)
show(rule_table, "What each rule removes", "gazetteer_rules")
say(f"The gazetteer keeps {len(gazetteer_names):,} names.")

# %% [markdown]
# ### Matching over tokens
#
# *New York Times* is one name of three tokens, so looking up words one by one will not do. At each
# token we take the longest name that starts there. Case must agree, or the band *The Who* would
# match every *the who*; but each name is also stored in capitals, since headlines are written so.

# %%
from nerlab.gazetteer.matching import Gazetteer

# %%
gazetteer = Gazetteer(gazetteer_names)
print(list(zip(example.words, gazetteer.places(example.words), strict=True)))

# %% [markdown]
# How good is the list by itself? *Coverage* is the share of the validation set's entities that it
# contains. We also count how many of its matches in running text are exactly an entity.

# %%
from nerlab.evaluation.tables import table_rows

listed = pd.DataFrame(
    {"type": entity.label, "listed": sentence.text(entity) in gazetteer}
    for sentence in sentences_of(valid)
    for entity in sentence.entities
)
listed_by_type = pd.concat([listed, listed.assign(type="all")]).groupby("type").listed
coverage = listed_by_type.agg(entities="size", coverage="mean").reset_index()
show(coverage, "Coverage of validation entities")

is_entity = [
    any(match[:2] == entity[:2] for entity in sentence.entities)
    for sentence in sentences_of(valid)
    for match in gazetteer.find(sentence.words)
]
exact_share = sum(is_entity) / max(len(is_entity), 1)
say(f"Of {len(is_entity):,} matches, {exact_share:.1%} are exactly an entity.")
results["gazetteer"] = {"pages": page_count, "links": link_count, "phrases": len(phrase_counts)}
results["gazetteer"].update(size=len(gazetteer_names), coverage=table_rows(coverage))
results["gazetteer"].update(matches=len(is_entity), precision=exact_share)

# %% [markdown]
# A list with gaps, false matches and no types cannot be a tagger. It is *evidence*, and the models
# below learn how far to trust it.
