from tools.models.audit import Actor, ActorKind, AuditEntry
from tools.models.erasures import Erasure
from tools.models.imports import ColumnMapping, ImportFile, ImportStatus, OrderImport
from tools.models.inbound import InboundDelivery, InboundStatus, Platform
from tools.models.keys import ApiKey, Scope
from tools.models.orders import Order, OrderStatus
from tools.models.outbox import OutboundEvent, OutboundStatus
from tools.models.payouts import Discrepancy, DiscrepancyKind, Payout, PayoutStatus
from tools.models.photos import Photo
from tools.models.proposals import (
    ChangeStatus,
    OrderChange,
    Proposal,
    ProposalKind,
    ProposalStatus,
)
from tools.models.refunds import ReasonCode, Refund, RefundStatus
from tools.models.shops import Mode, Shop, ShopOwned
from tools.models.stock import StockItem
from tools.models.tickets import Ticket, TicketStatus, Urgency

__all__ = [
    "Actor",
    "ActorKind",
    "ApiKey",
    "AuditEntry",
    "ChangeStatus",
    "ColumnMapping",
    "Discrepancy",
    "DiscrepancyKind",
    "Erasure",
    "ImportFile",
    "ImportStatus",
    "InboundDelivery",
    "InboundStatus",
    "Mode",
    "Order",
    "OrderChange",
    "OrderImport",
    "OrderStatus",
    "OutboundEvent",
    "OutboundStatus",
    "Payout",
    "PayoutStatus",
    "Photo",
    "Platform",
    "Proposal",
    "ProposalKind",
    "ProposalStatus",
    "ReasonCode",
    "Refund",
    "RefundStatus",
    "Scope",
    "Shop",
    "ShopOwned",
    "StockItem",
    "Ticket",
    "TicketStatus",
    "Urgency",
]
