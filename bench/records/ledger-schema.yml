xmd_version: v1
title: Shared meals
description: Meals that a group shares. One person pays, and all who took part owe equal shares.
objects:
  Person:
    fields:
      name: { type: str, required: true }
    primary_key: [name]
  Outing:
    description: One shared meal.
    fields:
      day: { type: date, required: true }
      kind:
        type: str
        required: true
        description: The cuisine, dish or kind of restaurant, in one word, such as Greek or Tapas.
      total: { type: float, required: true, description: "The whole bill, in US dollars." }
    primary_key: [day, kind]
relations:
  attendance:
    description: A person took part in an outing. So did the payer, unless the text says otherwise.
    objects:
      outing: { type: Outing }
      person: { type: Person }
    keys:
      once: [outing, person]
  payment:
    description: Who paid the whole bill.
    objects:
      outing: { type: Outing }
      person: { type: Person }
    keys:
      one_payer: [outing]
