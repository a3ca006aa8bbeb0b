# What Redocly can do of the same job: validate the document, and match the names of all fields.
telemetry: "off"
rules:
  struct: error
  rule/money-name:
    severity: error
    subject: {type: SchemaProperties}
    assertions:
      notPattern: /^(?!.*(id|type|code|name|date|(?<!dis)count|rate|percent(age)?|currency|status|method|url)s?$).*(amount|balance|budget|cents|charge|cost|credit|discount|dollar|fee|price|refund|revenue|salary|spen[dt]|subtotal|tax|usd|wage)/i
