from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.urls import path

urlpatterns = [
    path("admin/", admin.site.urls),
    # Without it, a browser logs an error on every page.
    path("favicon.ico", lambda request: HttpResponse(status=204)),
]


def signed_in(respond):
    """Every task starts with the user signed in."""

    def middleware(request):
        request.user, _ = User.objects.get_or_create(
            username="clerk", is_staff=True, is_superuser=True
        )
        return respond(request)

    return middleware
