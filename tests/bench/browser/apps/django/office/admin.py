from django.contrib import admin

from .models import Customer, Order, Tag

admin.site.register([Customer, Tag], search_fields=["name"])


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):
    list_display = ("number", "customer", "status", "amount")
    list_filter = ("status",)
    search_fields = ("number", "customer__name")
    autocomplete_fields = ("customer", "tags")
    ordering = ("number",)
    actions = ("ship",)

    @admin.action(description="Mark selected orders as shipped")
    def ship(self, request, orders):
        self.message_user(request, f"{orders.update(status='Shipped')} orders were updated.")
