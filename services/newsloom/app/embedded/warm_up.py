"""Loading models and compiled loops before the first caller has to wait for them."""

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import ThreaderInput
from newsloom.domain.batch import Analyze
from newsloom.threader.channel import Channel
from newsloom.threader.profile import Profile


def warm(analyze: Analyze, profile: Profile) -> None:
    """Takes an article through a channel that is then thrown away."""
    article = Article(key="warm", revision=1, title="Rivers rise", body="The rivers rose again.")
    batch = analyze([article])
    channel = Channel("warm", profile, {})
    channel.process([ThreaderInput(analyzed=batch.messages()[0])], [0])
    channel.match(batch)
