"""The addresses of the project and milestone pages."""

from django.urls import path

from tracker.views.projects import members, milestones, projects

urlpatterns = [
    path("projects", projects.projects, name="projects"),
    path("projects/new", projects.create, name="project-new"),
    path("projects/<key>", members.project_page, name="project"),
    path("projects/<key>/settings", projects.edit, name="project-settings"),
    path("projects/<key>/delete", projects.delete, name="project-delete"),
    path("projects/<key>/members", members.add, name="member-add"),
    path("projects/<key>/members/<int:pk>", members.change, name="member-change"),
    path("demo/remove", projects.remove_demo, name="demo-remove"),
    path("milestones", milestones.milestones, name="milestones"),
    path("milestones/new", milestones.edit, name="milestone-new"),
    path("milestones/<int:pk>", milestones.edit, name="milestone-edit"),
    path("milestones/<int:pk>/delete", milestones.delete, name="milestone-delete"),
]
