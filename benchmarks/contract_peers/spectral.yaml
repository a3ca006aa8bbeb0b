# What Spectral can do of the same job: validate the document, and match the names of received fields.
extends: [[spectral:oas, "off"]]
rules:
  oas3-schema: error
  money-name:
    severity: error
    message: "`{{property}}` looks like money"
    given:
      - $.paths[*][*].responses[*].content[*].schema..properties
      - $.paths[*][*].responses[*].headers
      - $.paths[*][*].callbacks[*][*][*].requestBody..properties
      - $.webhooks[*][*].requestBody..properties
    then:
      field: "@key"
      function: pattern
      functionOptions:
        notMatch: /^(?!.*(id|type|code|name|date|(?<!dis)count|rate|percent(age)?|currency|status|method|url)s?$).*(amount|balance|budget|cents|charge|cost|credit|discount|dollar|fee|price|refund|revenue|salary|spen[dt]|subtotal|tax|usd|wage)/i
