# Acme Retail sends CloudEvents 1.0 in structured mode, and asks for a little more than they do.
extends: cloudevents
schema:
  type: object
  # `data` is not listed: its absence is reported as a fault of the payload.
  required: [time, datacontenttype]
  properties:
    id:
      description: "`evt_` and a UUID. Any version will do, since Acme's services send several."
      type: string
      pattern: "^evt_[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
    time:
      description: When the event was produced.
      type: string
      format: date-time
    datacontenttype:
      const: application/json
    data:
      description: The payload.
      type: object
