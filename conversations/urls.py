from django.urls import path

from conversations.api import chat, photos, ratings, tickets, traces

urlpatterns = [
    path("chat", chat.ChatView.as_view()),
    path("chat/stream", chat.ChatStreamView.as_view()),
    path("sessions/<path:session_id>/messages", chat.MessagesView.as_view()),
    path("sessions/<path:session_id>/photos", photos.PhotoUploadView.as_view()),
    path("sessions/<path:session_id>/ratings", ratings.RatingView.as_view()),
    path("photos/<uuid:photo_id>", photos.PhotoView.as_view()),
    path("tickets", tickets.TicketListView.as_view()),
    path("traces/<str:trace_id>", traces.TraceView.as_view()),
]
