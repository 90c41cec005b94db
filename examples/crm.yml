xmd_version: v1
title: Customers and who looks after them
objects:
  Customer:
    description: A company that pays us.
    fields:
      name: { type: str, required: true }
      plan: { type: str, enum: [free, pro, enterprise], default: free }
      seats: { type: int }
      balance: { type: float, description: "What they owe us, in euros." }
      renewal_date: { type: date, required: true }
    primary_key: [name]
  Employee:
    fields:
      name: { type: str, required: true }
      email: { type: str }
    primary_key: [name]
relations:
  account:
    description: Who looks after a customer.
    objects:
      customer: { type: Customer, on_delete: cascade }
      manager: { type: Employee, on_delete: nullify }
    keys:
      one_manager: [customer]
