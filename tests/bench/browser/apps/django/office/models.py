from django.core.exceptions import ValidationError
from django.db import models


class Named(models.Model):
    name = models.CharField(max_length=80)

    class Meta:
        abstract = True
        ordering = ("name",)

    def __str__(self):
        return self.name


class Customer(Named):
    pass


class Tag(Named):
    pass


class Order(models.Model):
    number = models.CharField(max_length=20, unique=True)
    customer = models.ForeignKey(Customer, models.CASCADE)
    status = models.CharField(
        max_length=20, default="Open", choices=[(s, s) for s in ("Open", "Packed", "Shipped")]
    )
    amount = models.IntegerField()
    tags = models.ManyToManyField(Tag, blank=True)
    approver = models.CharField(max_length=80, blank=True)

    def __str__(self):
        return self.number

    def clean(self):
        if (self.amount or 0) > 5000 and not self.approver:
            raise ValidationError({"approver": "An order over 5000 needs an approver."})
