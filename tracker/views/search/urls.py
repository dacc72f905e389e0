"""The URLs of the search page and of saved searches."""

from django.urls import path

from tracker.views.search import explain, grouped, insights, listing, palette, pastes, report, saved

urlpatterns = [
    path("", listing.listing, name="search"),
    path("snippets", listing.late_snippets, name="late-snippets"),
    path("shorten", pastes.shorten, name="shorten"),
    path("places", palette.places, name="places"),
    path("markdown", report.as_markdown, name="markdown"),
    path("board", grouped.board, name="board"),
    path("insights", insights.insights, name="insights"),
    path("explain", explain.explain, name="explain"),
    path("searches", saved.counts, name="saved-searches"),
    path("searches/new", saved.edit, name="saved-search-new"),
    path("searches/<int:pk>", saved.edit, name="saved-search-edit"),
    path("searches/<int:pk>/delete", saved.delete, name="saved-search-delete"),
]
