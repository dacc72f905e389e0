"""The one address of the protocol."""

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt


@csrf_exempt
def endpoint(request: HttpRequest) -> HttpResponse:
    from tracker.integrations.mcp.protocol import respond

    return respond(request)


urlpatterns = [path("mcp", endpoint, name="mcp")]
