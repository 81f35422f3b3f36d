openapi: 3.0.3
info: { title: The Kettle Shop API, version: 2026-01-01 }
servers: [{ url: "https://kettle.example.invalid/v1/" }]
security: [{ token: [] }]
paths:
  /orders/{order.id}:
    parameters:
      - { name: order.id, in: path, required: true, schema: { type: string, pattern: "^[0-9]{5}$" } }
    get:
      operationId: orders/get
      summary: Get an order
      parameters:
        - { name: "filter[lines]", in: query, schema: { type: array, items: { type: string } }, explode: false }
        - { name: Api-Version, in: header, required: true, schema: { type: string, default: 2026-01-01 } }
    delete:
      parameters: [{ name: notify, in: query, schema: { type: boolean } }]
  /refunds:
    post:
      operationId: createRefund
      summary: Refund "an order"
      description: |
        <p>Costs ${HOME} &amp; more.
        approval = false</p>
      parameters: [{ name: Idempotency-Key, in: header, required: true }]
      requestBody: { $ref: "#/components/requestBodies/Refund" }
  /notes:
    post:
      operationId: addNote
      parameters: [{ name: contact, in: query, required: true, schema: { type: integer } }]
      requestBody:
        content:
          application/x-www-form-urlencoded; charset=utf-8:
            schema:
              required: [contact]
              properties:
                contact: { type: string, format: email }
                by:
                  anyOf:
                    - { type: string, enum: [""] }
                    - { type: object, properties: { country: { type: string, enum: [NO, SE] } } }
  /photos:
    post:
      operationId: addPhoto
      requestBody: { content: { multipart/form-data: {} } }
  /coupons:
    post:
      operationId: addCoupon
      requestBody: { $ref: "coupons.yaml#/Coupon" }
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  requestBodies:
    Refund:
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Record"
              - required: [amount, lines]
                properties:
                  amount: { type: integer, minimum: 0, exclusiveMinimum: true }
                  lines: { type: array, items: { $ref: "#/components/schemas/Line" } }
                  metadata: { type: object, additionalProperties: true }
  schemas:
    Record:
      required: [id]
      properties:
        id: { type: string, readOnly: true }
    Line:
      required: [sku]
      properties:
        sku: { type: [string, "null"], pattern: "[A-Z]" }
        parts: { type: array, items: { $ref: "#/components/schemas/Line" } }
